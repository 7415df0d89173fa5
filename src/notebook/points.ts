import type { CardResult, ParameterValues, PointOutcome, RunContext } from "../cards/card.ts";
import { formatDuration } from "../cards/report.ts";
import { ALLOWANCE } from "../runtime/address-space.ts";
import { loadTask } from "../runtime/task.ts";
import { compute, type RunSetup, reusableResult } from "./execution.ts";
import { asInputError, type PlannedPoint, type ReadyCard, withInputs } from "./planned.ts";
import type { NotebookState } from "./state.ts";
import type { NotebookSource } from "./types.ts";

/** Cards to compute at one setting, named so that another thread or machine can plan them again. */
export interface PointJob {
  overrides: ParameterValues;
  cards: { name: string; resultKey: string }[];
}

export interface PointJobs {
  source: NotebookSource;
  pointJobs: PointJob[];
}

export const pointJobFor = (cards: ReadyCard[], overrides: ParameterValues): PointJob => ({
  overrides,
  cards: cards.map(({ name, resultKey }) => ({ name, resultKey })),
});

export async function computeAll(notebook: NotebookState, cards: ReadyCard[], setup: RunSetup): Promise<PointOutcome> {
  try {
    const results: [string, CardResult][] = [];
    for (const card of cards) {
      results.push([card.name, (reusableResult(notebook, card) ?? (await compute(notebook, card, setup))).result]);
    }
    return { results: Object.fromEntries(results) };
  } catch (error) {
    return { error: asInputError(error).message };
  }
}

/** The trainings that several of these points need, and that have not been done. */
export function sharedTrainings(notebook: NotebookState, points: { cards: ReadyCard[] }[]): ReadyCard[] {
  const uses = new Map<string, { card: ReadyCard; count: number }>();
  for (const card of points.flatMap(({ cards }) => withInputs(cards))) {
    if (card.kind.stage !== "training") continue;
    const key = card.plan.trainingKey ?? card.resultKey;
    const { card: first = card, count = 0 } = uses.get(key) ?? {};
    uses.set(key, { card: first, count: count + 1 });
  }
  return [...uses.values()]
    .filter(({ card, count }) => count > 1 && !reusableResult(notebook, card))
    .map(({ card }) => card);
}

/** A point's outcome, if that needs no computing. */
export function storedOutcome(notebook: NotebookState, point: PlannedPoint): PointOutcome | undefined {
  if ("error" in point) return { error: point.error };
  const results = point.cards.map((card) => [card.name, reusableResult(notebook, card)?.result]);
  return results.every(([, result]) => result) ? { results: Object.fromEntries(results) } : undefined;
}

/** Gives the function to call as each missing point ends. Stored points say nothing of the time that those take. */
export function pointProgress({ progress }: Pick<RunContext, "progress">, total: number, missing: number): () => void {
  const start = performance.now();
  let left = missing;
  return () => {
    left--;
    const time = formatDuration((((performance.now() - start) / 1000) * left) / (missing - left));
    progress({ stage: `${total - left} of ${total} points, about ${time} left`, fraction: 1 - left / total });
  };
}

/** Computes the points of a scan that are not stored yet. */
export async function runPoints(
  notebook: NotebookState,
  points: PlannedPoint[],
  run: RunContext,
  onOutcome: (outcome: PointOutcome, index: number) => void,
): Promise<PointOutcome[]> {
  const outcomes = new Array<PointOutcome>(points.length);
  const settle = (outcome: PointOutcome, index: number): void => {
    outcomes[index] = outcome;
    onOutcome(outcome, index);
  };
  const missing: { index: number; cards: ReadyCard[]; overrides: ParameterValues }[] = [];
  for (const [index, point] of points.entries()) {
    const stored = storedOutcome(notebook, point);
    if (stored) settle(stored, index);
    else if ("cards" in point) missing.push({ index, ...point });
  }

  // Shared trainings and the first point use all threads together. They leave on disk what the other points share,
  // and show how much memory a point takes. A training that fails here fails again, and is reported, at its points.
  for (const card of sharedTrainings(notebook, missing)) await computeAll(notebook, [card], run);
  const advance = pointProgress(run, points.length, missing.length);
  const finish = (outcome: PointOutcome, index: number): void => {
    advance();
    settle(outcome, index);
  };
  const together = missing.splice(0, missing.length > 2 ? 1 : 2);
  for (const { index, cards } of together) finish(await computeAll(notebook, cards, { threads: run.threads }), index);
  if (missing.length === 0) return outcomes;

  const task = await loadTask<PointJobs, PointOutcome>("point");
  const pointJobs = missing.map(({ cards, overrides }) => pointJobFor(cards, overrides));
  await run.threads.map(task, { source: notebook.outline.source, pointJobs }, pointJobs.length, {
    mostThreads: Math.max(1, Math.floor((0.7 * ALLOWANCE.memoryBytes) / process.memoryUsage.rss())),
    onResult: (outcome, position) => finish(outcome, missing[position].index),
  });
  return outcomes;
}
