import { keyOf } from "../runtime/hash.ts";
import { provenanceOf, type StoredResult, storedResult } from "./execution.ts";
import { type KeyParts, type PlannedCard, problemsOf, type ReadyCard } from "./planned.ts";
import type { NotebookState } from "./state.ts";
import type { CardState, Outcome } from "./types.ts";

/** A card's latest outcome, with its report. Any later release must be able to show it, so its fields keep their names. */
interface Latest {
  outcome: Outcome;
  ingredients: KeyParts;
}

const latestKey = (name: string): string => keyOf("latest", name);

export function outcomeOf(notebook: NotebookState, card: ReadyCard, stored: StoredResult): Outcome {
  const { name, kind, resultKey: key } = card;
  const provenance = provenanceOf(notebook, card, stored);
  return {
    name,
    kind: kind.kind,
    key,
    result: { ...stored.result, warnings: [...stored.result.warnings, ...notebook.styleWarnings(card, stored.result)] },
    report: notebook.reportOf(card, stored.result),
    provenance,
  };
}

export function remember({ store }: NotebookState, { keyParts: ingredients }: ReadyCard, outcome: Outcome): void {
  const latest = store.read<Latest>(latestKey(outcome.name))?.value;
  const isKnown =
    latest &&
    keyOf(latest.ingredients, latest.outcome.provenance.finished) === keyOf(ingredients, outcome.provenance.finished);
  if (!isKnown) store.write(latestKey(outcome.name), { outcome, ingredients } satisfies Latest);
}

function firstChanged(before: [string, string][], now: [string, string][]): string | undefined {
  const [old, current] = [new Map(before), new Map(now)];
  return [...now, ...before].find(([name]) => old.get(name) !== current.get(name))?.[0];
}

function whyStale(before: KeyParts, now: KeyParts): string {
  if (before.engine !== now.engine) return "MLL was updated";
  if (before.seed !== now.seed) return "the seed changed";
  if (before.settings !== now.settings)
    return before.written === now.written ? "a parameter changed" : "its card was edited";
  const file = firstChanged(before.files, now.files);
  if (file) return `${file} changed`;
  if (keyOf(before.luminosity) !== keyOf(now.luminosity)) return "the luminosity changed";
  if (before.observed !== now.observed) return "its use as observed data changed";
  const input = firstChanged(before.inputs, now.inputs);
  return input ? `"${input}" changed` : "its stored result was removed";
}

export function stateOf(notebook: NotebookState, card: PlannedCard): CardState {
  if (card.state === "invalid") {
    const [cause] = problemsOf([card]);
    return {
      state: "invalid",
      reason: card.problems[0]?.message ?? `"${cause?.card}" has a problem. ${cause?.message}`,
    };
  }
  const stored = storedResult(notebook, card);
  if (stored) {
    const outcome = outcomeOf(notebook, card, stored);
    // Undoing an edit brings a result back without a run, and it is then the one that the next edit outdates.
    remember(notebook, card, outcome);
    return { state: "fresh", outcome };
  }
  const latest = notebook.store.read<Latest>(latestKey(card.name))?.value;
  if (latest?.outcome.kind !== card.kind.kind) return { state: "new" };
  return { state: "stale", outcome: latest.outcome, reason: whyStale(latest.ingredients, card.keyParts) };
}
