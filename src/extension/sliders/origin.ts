import type { LimitResult } from "../../analysis/inference/limit.ts";
import type { CardStatus, Outcome } from "../../notebook/types.ts";
import type { SliderOrigin } from "../messages.ts";

/** The results that follow the sliders when this card is selected: itself, and then a limit on the same likelihood. */
export function cardsFollowing(cards: CardStatus[], name: string): Outcome[] {
  const explorable = cards.flatMap((card) => (card.explorable && card.state === "fresh" ? [card] : []));
  const selected = explorable.find((card) => card.name === name);
  if (!selected) return [];
  const limit = explorable.find(({ kind, inputs }) => kind === "limit" && String(inputs) === String(selected.inputs));
  return limit && selected.kind !== "limit" ? [selected.outcome, limit.outcome] : [selected.outcome];
}

export function sliderOrigin(following: Outcome[]): SliderOrigin | undefined {
  const result = following.at(-1)?.result as Partial<LimitResult> | undefined;
  const cards = following.map(({ name, report }) => ({ name, report }));
  const key = following.map((outcome) => outcome.key).join();
  return result && { key, cards, luminosityInvFb: result.luminosityInvFb, level: result.level };
}
