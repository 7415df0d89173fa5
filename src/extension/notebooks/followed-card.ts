import type { CardStatus } from "../../notebook/types.ts";

/** Plain data, so that a panel can keep it across a reload of the window. */
export interface FollowedCard {
  name: string;
  kind: string;
  /** The other cards of its kind, when it was last seen. */
  others: string[];
}

export function follow({ name, kind }: CardStatus, cards: CardStatus[]): FollowedCard {
  const others = cards.filter((card) => card.kind === kind && card.name !== name);
  return { name, kind, others: others.map((card) => card.name) };
}

/**
 * The card under its present name. If the old name has gone and just one card of its kind is new, it was renamed,
 * whether by F2 or letter by letter. While the card is missing, all stays as it was, so that undoing brings it back.
 */
export function followOn(followed: FollowedCard, cards: CardStatus[]): FollowedCard {
  const newcomers = cards.filter(({ kind, name }) => kind === followed.kind && !followed.others.includes(name));
  const card = newcomers.find(({ name }) => name === followed.name) ?? (newcomers.length === 1 && newcomers[0]);
  return card ? follow(card, cards) : followed;
}
