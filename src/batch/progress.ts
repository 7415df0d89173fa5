import path from "node:path";
import type { ParameterValues } from "../cards/card.ts";
import { reusableResult } from "../notebook/execution.ts";
import type { PlannedPoint, ReadyCard } from "../notebook/planned.ts";
import { pointJobFor } from "../notebook/points.ts";
import { planCard } from "../notebook/session.ts";
import type { NotebookState } from "../notebook/state.ts";
import { clearEntries, clearResults, clearUserStore } from "../notebook/store.ts";
import type { NotebookSource } from "../notebook/types.ts";
import { InputError } from "../runtime/errors.ts";
import type { QueuedJob } from "./scheduler.ts";
import { SCHEDULERS } from "./site.ts";
import { allSubmissions, errorsFile, pointKey, readJson, type Submission, submissionsOf } from "./submission.ts";

export interface PointProgress {
  parameters: ParameterValues;
  state: "done" | "running" | "queued" | "failed" | "unsubmitted";
  /** Why it failed. */
  reason?: string;
}

type JobState = Omit<PointProgress, "parameters">;

function queueOf(submission: Submission): QueuedJob[] {
  const { scheduler, logs, jobs } = submission;
  return SCHEDULERS[scheduler].queue(submission, {
    logs,
    jobs: { shared: jobs.shared.length, points: jobs.points.length },
  });
}

/** The state of each point that a submission holds, if its result turns out not to be stored. */
function statesIn(submission: Submission): [string, JobState][] {
  const { jobs, folder, logs } = submission;
  const queue = new Map(queueOf(submission).map((job) => [job.index, job]));
  return jobs.points.flatMap((pointJobs, index) => {
    const job = queue.get(index);
    const errors = readJson<Record<string, string>>(folder, errorsFile("points", index));
    const ended = `Its job was killed or cancelled. See ${path.join(logs, `points-${index}.log`)}.`;
    return pointJobs.map((pointJob): [string, JobState] => {
      const reason = errors?.[pointKey(pointJob)] ?? (job ? undefined : ended);
      return [pointKey(pointJob), { state: reason ? "failed" : job?.running ? "running" : "queued", reason }];
    });
  });
}

export interface ScanSurvey {
  notebook: NotebookState;
  card: ReadyCard;
  /** In the order of `card.points`. */
  points: PointProgress[];
}

export async function surveyScan(source: NotebookSource, name: string): Promise<ScanSurvey> {
  const { notebook, card } = await planCard(source, name);
  if (card.points.length === 0) throw new InputError(`"${name}" is a ${card.kind.kind}. Name a scan.`);
  // The queue is read before the store, so that a job which ends in between counts as done and not as failed.
  const states = new Map(submissionsOf(source.path, name).flatMap(statesIn));
  const stateOf = (point: PlannedPoint): JobState => {
    if ("error" in point) return { state: "failed", reason: point.error };
    if (point.cards.every((wanted) => reusableResult(notebook, wanted))) return { state: "done" };
    return states.get(pointKey(pointJobFor(point.cards, point.overrides))) ?? { state: "unsubmitted" };
  };
  return {
    notebook,
    card,
    points: card.points.map((point) => ({ parameters: point.overrides, ...stateOf(point) })),
  };
}

/** How far each point of a scan is. Once all are done, running the scan merges them and computes nothing. */
export const scanProgress = async (source: NotebookSource, name: string): Promise<PointProgress[]> =>
  (await surveyScan(source, name)).points;

export const isUnderWay = ({ state }: PointProgress): boolean => state === "running" || state === "queued";

/** Such as "12 done, 2 running, 1 failed". */
export function describeProgress(points: readonly PointProgress[]): string {
  const counts = ["done", "running", "queued", "failed", "unsubmitted"].map((state) => ({
    state,
    count: points.filter((point) => point.state === state).length,
  }));
  return counts
    .filter(({ count }) => count > 0)
    .map(({ state, count }) => `${count} ${state}`)
    .join(", ");
}

/** Cancels a scan's jobs, and gives how many of its points' jobs had not ended. Finished points stay stored. */
export function cancelScan(notebookPath: string, name: string): number {
  let cancelled = 0;
  for (const submission of submissionsOf(notebookPath, name)) {
    const jobs = queueOf(submission).length;
    if (jobs > 0) SCHEDULERS[submission.scheduler].cancel(submission);
    cancelled += jobs;
  }
  return cancelled;
}

/** A scheduler that cannot be asked from here may still hold the jobs. */
function mayBeUnderWay(submission: Submission): boolean {
  try {
    return queueOf(submission).length > 0;
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/**
 * Deletes a notebook's stored results. While jobs may be under way their files stay, since the jobs read them and
 * could not be cancelled without them. It gives whether they stayed.
 */
export function clearAroundJobs(notebookPath: string): boolean {
  const hasJobs = allSubmissions(notebookPath).some(mayBeUnderWay);
  (hasJobs ? clearEntries : clearResults)(notebookPath);
  clearUserStore();
  return hasJobs;
}
