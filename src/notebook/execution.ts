import type { CardResult, RunContext } from "../cards/card.ts";
import { ENGINE } from "../runtime/engine.ts";
import type { Threads } from "../runtime/threads.ts";
import { requireUnchanged } from "./data-files.ts";
import { settingOf } from "./outline.ts";
import type { ReadyCard } from "./planned.ts";
import type { Provenance } from "./types.ts";
import type { Workspace } from "./workspace.ts";

export interface StoredResult {
  result: CardResult;
  finished: string;
  seconds: number;
}

/** Where a card runs, and who hears of its progress. */
export type Bench = { threads: Threads } & Partial<Pick<RunContext, "progress" | "preview">>;

export function runContextOf(workspace: Workspace, card: ReadyCard, bench: Bench): RunContext {
  const { threads, progress = () => {}, preview = () => {} } = bench;
  const trustedFolder = workspace.outline.source.trusted ? workspace.folder : undefined;
  return { seed: workspace.outline.seed, trustedFolder, threads, progress, preview, ...workspace.memos(card.files) };
}

export const storedResult = (workspace: Workspace, card: ReadyCard): StoredResult | undefined =>
  workspace.store.read<StoredResult>(card.resultKey)?.value;

/** The stored result, unless it has parts to try again. */
export function reusableResult(workspace: Workspace, card: ReadyCard): StoredResult | undefined {
  const stored = storedResult(workspace, card);
  return stored && !card.kind.isPartial?.(stored.result) ? stored : undefined;
}

export async function compute(workspace: Workspace, card: ReadyCard, bench: Bench): Promise<StoredResult> {
  const start = performance.now();
  const result = await card.plan.run(runContextOf(workspace, card, bench)).finally(() => requireUnchanged(card.files));
  const stored = { result, finished: new Date().toISOString(), seconds: (performance.now() - start) / 1000 };
  workspace.store.write(card.resultKey, stored);
  return stored;
}

export function provenanceOf(workspace: Workspace, card: ReadyCard, { finished, seconds }: StoredResult): Provenance {
  const files = card.files.map(({ shown, hash }) => ({ path: shown, hash }));
  // A card that a scan planned first keeps the setting of that point, so the parameters are the notebook's own.
  const { values } = settingOf(workspace.outline, workspace.outline.source.overrides ?? {});
  return {
    version: ENGINE.version,
    seed: workspace.outline.seed,
    settings: card.settings,
    parameters: values,
    files,
    finished,
    seconds,
  };
}
