import fs from "node:fs";
import path from "node:path";
import type { PointJob } from "../notebook/points.ts";
import { resultsFolder } from "../notebook/store.ts";
import type { NotebookSource } from "../notebook/types.ts";
import { keyOf } from "../runtime/hash.ts";
import type { Accepted, JobStage } from "./scheduler.ts";
import type { SchedulerName } from "./site.ts";

/**
 * One submission is a folder among the notebook's results. It holds work.json, which the jobs read; receipt.json, once
 * the scheduler has accepted them; the errors that jobs reported; and, if the scheduler allows, the script and logs.
 */
export interface SubmittedWork {
  /** The notebook as it was, so that later edits do not reach the jobs. */
  source: NotebookSource;
  threads: number;
  /** The points of each job. */
  jobs: Record<JobStage, PointJob[][]>;
}

export interface Receipt extends Accepted {
  scheduler: SchedulerName;
  /** The folder of the script and logs, by default the submission's own. */
  logs?: string;
}

export interface Submission extends SubmittedWork, Receipt {
  folder: string;
  logs: string;
}

/** Names a point's job by what it computes. */
export const pointKey = ({ cards }: PointJob): string => keyOf(cards);

export const scanFolder = (notebookPath: string, scan: string): string =>
  path.join(resultsFolder(notebookPath), "farm", keyOf(scan).slice(0, 8));

export const errorsFile = (stage: JobStage, index: number): string => `${stage}-${index}.errors.json`;

export function readJson<Value>(folder: string, name: string): Value | undefined {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

/** A scan's accepted submissions, oldest first. */
export function submissionsOf(notebookPath: string, scan: string): Submission[] {
  const parent = scanFolder(notebookPath, scan);
  return (fs.existsSync(parent) ? fs.readdirSync(parent).sort() : []).flatMap((name) => {
    const folder = path.join(parent, name);
    const receipt = readJson<Receipt>(folder, "receipt.json");
    const work = receipt && readJson<SubmittedWork>(folder, "work.json");
    return work ? [{ logs: folder, ...work, ...receipt, folder }] : [];
  });
}
