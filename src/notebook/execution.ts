import type { CardResult, RunContext } from "../cards/card.ts";
import { ENGINE } from "../runtime/engine.ts";
import type { Threads } from "../runtime/threads.ts";
import { requireUnchanged } from "./data-files.ts";
import { settingOf } from "./outline.ts";
import type { ReadyCard } from "./planned.ts";
import type { NotebookState } from "./state.ts";
import type { Provenance } from "./types.ts";

export interface StoredResult {
  result: CardResult;
  finished: string;
  seconds: number;
}

/** Where a card runs, and who hears of its progress. */
export type RunSetup = { threads: Threads } & Partial<Pick<RunContext, "progress" | "preview">>;

export function runContextOf(notebook: NotebookState, card: ReadyCard, setup: RunSetup): RunContext {
  const { threads, progress = () => {}, preview = () => {} } = setup;
  const trustedFolder = notebook.outline.source.trusted ? notebook.folder : undefined;
  return {
    seed: notebook.outline.seed,
    trustedFolder,
    threads,
    progress,
    preview,
    cache: notebook.cacheFor(card.files),
  };
}

/** Results that a read-only folder or a full disk refused, which an editor must still be able to show and export. */
const unstored = new Map<string, StoredResult>();
const unstoredKey = ({ outline }: NotebookState, card: ReadyCard): string => card.resultKey + outline.source.path;

export const storedResult = (notebook: NotebookState, card: ReadyCard): StoredResult | undefined =>
  notebook.store.read<StoredResult>(card.resultKey)?.value ?? unstored.get(unstoredKey(notebook, card));

/** The stored result, unless it has parts to try again. */
export function reusableResult(notebook: NotebookState, card: ReadyCard): StoredResult | undefined {
  const stored = storedResult(notebook, card);
  return stored && !card.kind.isPartial?.(stored.result) ? stored : undefined;
}

export async function compute(notebook: NotebookState, card: ReadyCard, setup: RunSetup): Promise<StoredResult> {
  const start = performance.now();
  const result = await card.plan.run(runContextOf(notebook, card, setup)).finally(() => requireUnchanged(card.files));
  const stored = { result, finished: new Date().toISOString(), seconds: (performance.now() - start) / 1000 };
  notebook.store.write(card.resultKey, stored);
  if (notebook.store.trouble) unstored.set(unstoredKey(notebook, card), stored);
  return stored;
}

export function provenanceOf(
  notebook: NotebookState,
  card: ReadyCard,
  { finished, seconds }: StoredResult,
): Provenance {
  const files = card.files.map(({ shown, hash }) => ({ path: shown, hash }));
  // A card that a scan planned first keeps the setting of that point, so the parameters are the notebook's own.
  const { values } = settingOf(notebook.outline, notebook.outline.source.overrides ?? {});
  return {
    version: ENGINE.version,
    seed: notebook.outline.seed,
    settings: card.settings,
    parameters: values,
    files,
    finished,
    seconds,
  };
}
