import type { CardKind, Luminosity, ParameterValues, Plan } from "../cards/card.ts";
import { InputError, messageOf } from "../runtime/errors.ts";
import type { StampedFile } from "./data-files.ts";
import type { NamedCard, Setting } from "./outline.ts";
import type { Problem } from "./types.ts";

/** What a card's key is made from, kept apart so that a stale result can say which part changed. */
export interface KeyParts {
  engine: string;
  seed: number;
  written: string;
  settings: string;
  luminosity?: Luminosity;
  observed?: boolean;
  /** Hashes by path, and keys by name. */
  files: [string, string][];
  inputs: [string, string][];
}

/** The cards wanted at one point of a scan, or why they cannot be had. */
export type PlannedPoint = { overrides: ParameterValues } & ({ cards: ReadyCard[] } | { error: string });

export interface ReadyCard extends NamedCard {
  state: "ready";
  kind: CardKind;
  setting: Setting;
  settings: unknown;
  plan: Plan;
  /** The cards that run before it. A scan has none, as it runs them at its own points. */
  inputs: ReadyCard[];
  points: PlannedPoint[];
  /** Through all its inputs. */
  files: StampedFile[];
  keyParts: KeyParts;
  /** Of everything that the card and its product come from. */
  key: string;
  /** Whether it depends on parameters in a way that its text and inputs do not show. */
  readsParameters?: boolean;
  /** Of what its own result comes from, which may be less. */
  resultKey: string;
}

export interface InvalidCard extends NamedCard {
  state: "invalid";
  /** Empty if only an input is at fault. */
  problems: Problem[];
  inputs: PlannedCard[];
  /** Where planning got this far, the cards that use this one are still checked against it. */
  plan?: Plan;
  /** Whether that plan lacks some of the settings of this card or its inputs, which were at fault. */
  isIncomplete?: boolean;
}

export type PlannedCard = ReadyCard | InvalidCard;

export const isReady = (card: PlannedCard): card is ReadyCard => card.state === "ready";

/** These cards and all their inputs, each after its own. */
export function withInputs<Card extends { inputs: readonly Card[] }>(cards: readonly Card[]): Card[] {
  const ordered = new Set<Card>();
  const add = (card: Card): void => {
    if (ordered.has(card)) return;
    card.inputs.forEach(add);
    ordered.add(card);
  };
  cards.forEach(add);
  return [...ordered];
}

export const problemsOf = (cards: readonly PlannedCard[]): Problem[] =>
  withInputs(cards).flatMap((card) => (card.state === "invalid" ? card.problems : []));

/** Anything thrown, as something to tell the user. MLL_DEBUG adds the stack of a fault that is MLL's own. */
export function asInputError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  const message = messageOf(error);
  if (/allocation failed|out of memory|could not allocate/i.test(message)) {
    return new InputError(`Memory ran out (${message}). Use a tighter cut, fewer features or fewer threads.`);
  }
  const detail = process.env.MLL_DEBUG && error instanceof Error ? error.stack : message;
  return new InputError(`MLL failed unexpectedly: ${detail}. Please report this, with the notebook.`);
}
