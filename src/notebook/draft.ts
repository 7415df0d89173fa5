// A card can be checked against its files and inputs only once its keys are valid. So that all its mistakes show at
// once, one with invalid keys is checked as a draft: a copy with near misses mended and other faults left out.
import type { CardKind } from "../cards/card.ts";
import { InputError, type KeyPath } from "../runtime/errors.ts";
import { fieldsAt, isMapping, keysAt, referencesIn } from "./schema.ts";
import { type Fault, valueAt } from "./validation.ts";

/** Each round uncovers only what a mended key hid. */
const MOST_ROUNDS = 6;

export interface Draft {
  value: unknown;
  /** Mended keys: the path to each, and its spelling as written. */
  respelt: [path: KeyPath, written: string][];
  /** Whether it lacks a setting of the card, so that a fault in it may be only the consequence of that. */
  isIncomplete: boolean;
}

type Container = Record<string | number, unknown>;

/** For a required reference that is missing, any that the card has of the same kind lets its columns be checked. */
function standInFor(kind: CardKind, value: unknown, path: KeyPath, faults: Fault[]): unknown {
  const forms = fieldsAt(kind, path);
  if (forms.some(({ role }) => role === "expression")) return "1";
  const wanted = forms.find(({ role }) => role === "reference")?.kinds;
  if (!wanted || valueAt(value, path) !== undefined) return undefined;
  const isSound = (at: KeyPath): boolean => !faults.some((fault) => String(fault.path) === String(at));
  return referencesIn(kind, value).find((other) => String(other.kinds) === String(wanted) && isSound(other.path))?.name;
}

function mend(kind: CardKind, draft: Draft, { path, part, error }: Fault, faults: Fault[]): void {
  const [within, step] = [path.slice(0, -1), path[path.length - 1]];
  const parent = valueAt(draft.value, within) as Container;
  if (path.length === 0 || !(isMapping(parent) || Array.isArray(parent))) return;
  const { suggestion } = error.details;
  if (part === "key") {
    draft.isIncomplete ||= keysAt(kind, within).size === 0 && !suggestion;
    if (suggestion && !Object.hasOwn(parent, suggestion.right)) {
      parent[suggestion.right] = parent[step];
      draft.respelt.push([[...within, suggestion.right], String(step)]);
    }
    delete parent[step];
  } else if (suggestion && parent[step] === suggestion.wrong) parent[step] = suggestion.right;
  else {
    draft.isIncomplete = true;
    const standIn = standInFor(kind, draft.value, path, faults);
    const isEntry = typeof step === "string" && Object.hasOwn(parent, step);
    if (standIn !== undefined) parent[step] = standIn;
    else if (isEntry) delete parent[step];
    else if (within.length > 0) mend(kind, draft, { path: within, error }, faults);
  }
}

/** A valid copy of a card's keys, if one can be made. `faultsIn` checks each attempt. */
export function draftOf(
  kind: CardKind,
  value: unknown,
  faults: Fault[],
  faultsIn: (value: unknown) => Fault[],
): Draft | undefined {
  const draft: Draft = { value: structuredClone(value), respelt: [], isIncomplete: false };
  for (let [round, left] = [0, faults]; round < MOST_ROUNDS; round++) {
    for (const fault of left) mend(kind, draft, fault, left);
    left = faultsIn(draft.value);
    if (left.length === 0) return draft;
  }
  return undefined;
}

/**
 * The faults of a draft that are the card's own too, at their paths in the card. Where the draft or one of its inputs is
 * incomplete, only those that are about the very words at their key are sure to be.
 */
export function faultsAsWritten(
  { name, kind }: { name: string; kind: CardKind },
  draft: Draft,
  faults: Fault[],
): Fault[] {
  return faults.flatMap((fault) => {
    const { place, ...details } = fault.error.details;
    if (place && place.card !== name) return [];
    const [path, error] = [place?.path ?? fault.path, new InputError(fault.error.message, details)];
    const isReference = fieldsAt(kind, path).some(({ role }) => role === "reference");
    const quotesValue = [valueAt(draft.value, path)].flat().some((item) => error.message.includes(`"${item}"`));
    const isSure = (!draft.isIncomplete && path.length > 0) || Boolean(details.word) || (quotesValue && !isReference);
    if (!isSure) return [];
    const spelling = (depth: number): string | undefined =>
      draft.respelt.find(([mended]) => String(mended) === String(path.slice(0, depth + 1)))?.[1];
    return { path: path.map((step, depth) => spelling(depth) ?? step), error };
  });
}
