import { InputError, unknownName } from "../runtime/errors.ts";
import type { NamedCard, Outline } from "./outline.ts";
import type { Reference } from "./schema.ts";

const MOST_CARDS_DEEP = 200;

/** What is wrong with a card's reference to another, if anything. `chain` is the cards that lead to it. */
export function faultIn({ cards }: Outline, { name, kinds }: Reference, chain: string[]): InputError | undefined {
  const fits = ({ kind }: NamedCard): boolean => !kind || kinds.length === 0 || kinds.includes(kind.kind);
  const wanted = kinds.join(" or ") || "card";
  const target = cards.get(name);
  if (!target) {
    const known = [...cards.values()].filter(fits).map((card) => card.name);
    const remedy = known.length > 0 ? "" : " Add one.";
    return unknownName(`There is no ${wanted} named "${name}".${remedy}`, name, known);
  }
  if (!fits(target)) return new InputError(`"${name}" is a ${target.kind?.kind}. Name a ${wanted} here.`);
  if (chain.length > MOST_CARDS_DEEP) return new InputError(`Over ${MOST_CARDS_DEEP} cards form a chain. Shorten it.`);
  if (!chain.includes(name)) return undefined;
  const cycle = [...chain.slice(chain.indexOf(name)), name].join(" → ");
  return new InputError(`These cards depend on each other in a cycle: ${cycle}. Remove one of the references.`);
}
