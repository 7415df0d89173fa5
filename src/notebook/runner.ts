import type { Threads } from "../runtime/threads.ts";
import { compute, type RunSetup, reusableResult } from "./execution.ts";
import { outcomeOf, remember } from "./history.ts";
import { placeFault } from "./outline.ts";
import { asInputError, isReady, type PlannedCard, problemsOf, type ReadyCard, withInputs } from "./planned.ts";
import { runTogether } from "./schedule.ts";
import type { NotebookState } from "./state.ts";
import type { Outcome, Problem, RunEvent, RunSummary } from "./types.ts";

const PROGRESS_EVERY_MS = 100;
const PREVIEW_EVERY_MS = 400;
/** Each report costs the editor a redraw, on the cores that are computing, so they thin out as a card goes on. */
const SLOWING = { everyMs: 1000, most: 10 };

export type RunListener = (event: RunEvent) => void;

/** A value that comes too soon waits for its turn, unless a later one replaces it: the next may be hours away. */
function throttled<Value>(everyMs: number, ended: AbortSignal, action: (value: Value) => void): (value: Value) => void {
  const start = performance.now();
  let last = start;
  let latest: Value;
  let timer: NodeJS.Timeout | undefined;
  const act = (): void => {
    clearTimeout(timer);
    timer = undefined;
    if (!ended.aborted) action(latest);
    last = performance.now();
  };
  return (value) => {
    latest = value;
    const slowing = Math.min(1 + (last - start) / SLOWING.everyMs, SLOWING.most);
    const wait = last + slowing * everyMs - performance.now();
    if (wait <= 0) act();
    else timer ??= setTimeout(act, wait).unref();
  };
}

function setupFor(name: string, { threads, listener, previews }: RunOptions, ended: AbortSignal): RunSetup {
  return {
    threads,
    progress: throttled(PROGRESS_EVERY_MS, ended, (progress) => listener({ type: "progress", name, progress })),
    preview: previews
      ? throttled(PREVIEW_EVERY_MS, ended, (draw) => listener({ type: "preview", name, plots: draw() }))
      : undefined,
  };
}

/** In the order of the text, each once. */
export function inOrder(problems: Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [JSON.stringify([problem.span, problem.message]), problem]));
  return [...distinct.values()].sort((a, b) => a.span.cell - b.span.cell || a.span.start - b.span.start);
}

export interface RunOptions {
  threads: Threads;
  listener: RunListener;
  previews: boolean;
  /** Problems elsewhere in the notebook that count against this run. */
  stray: Problem[];
}

/**
 * Runs cards after their inputs. Samples go first, and nothing else starts if one of them or any card's text is at
 * fault, so that the user learns of all problems at once and before any long wait.
 */
export async function runCards(
  notebook: NotebookState,
  targets: PlannedCard[],
  options: RunOptions,
): Promise<RunSummary> {
  const { listener, stray } = options;
  const problems = [...stray, ...problemsOf(targets)];
  const outcomes = new Map<string, Outcome>();

  const runCard = async (card: ReadyCard, tell: RunListener, mayFail: () => boolean): Promise<boolean> => {
    const { name } = card;
    const end = new AbortController();
    try {
      const stored = reusableResult(notebook, card);
      if (!stored) tell({ type: "started", name });
      const setup = setupFor(name, { ...options, listener: tell }, end.signal);
      const outcome = outcomeOf(notebook, card, stored ?? (await compute(notebook, card, setup)));
      remember(notebook, card, outcome);
      outcomes.set(name, outcome);
      tell({ type: "finished", name, outcome, reused: stored !== undefined });
      return true;
    } catch (error) {
      if (!mayFail()) return false;
      const placed = placeFault(notebook.outline, card, { path: [], error: asInputError(error) });
      problems.push(...placed);
      tell({ type: "failed", name, problems: placed });
      return true;
    } finally {
      end.abort();
    }
  };
  const runAll = (some: ReadyCard[]): Promise<void> =>
    runTogether(some, { threads: options.threads.count, outcomes, listener, runCard });

  const cards = withInputs(targets);
  const ready = cards.filter(isReady);
  for (const card of cards)
    if (!isReady(card)) listener({ type: "failed", name: card.name, problems: problemsOf([card]) });
  await runAll(ready.filter((card) => card.kind.stage === "input"));
  if (problems.length === 0) await runAll(ready.filter((card) => card.kind.stage !== "input"));

  notebook.files.trimStores();
  const { trouble } = notebook.store;
  const notices = trouble ? [`${trouble} They are right, but the next run will compute them again.`] : [];
  return { outcomes: ready.flatMap((card) => outcomes.get(card.name) ?? []), problems: inOrder(problems), notices };
}
