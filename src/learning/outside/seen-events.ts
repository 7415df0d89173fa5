// An outside model holds no event out, so it must be used on events that it has not trained on. Some files can tell.
import type { Numbers } from "../../events/columns.ts";
import { countBelow } from "../../numerics/vectors.ts";
import { holdsCopies } from "../classifier/training-record.ts";
import { sortedKnown } from "../edges.ts";
import type { UnweightedEvents } from "../training-set.ts";
import type { OutsideModel } from "./model.ts";

/** How many training values exactly one event holds, and how many would be so held by chance. */
interface Matches {
  found: number;
  chance: number;
  /** In a small sample many training values have the same neighbours, which makes `chance` less precise. */
  sharing: number;
}

/**
 * Where an independent sample has a mean of λ events at each representable value, exactly one holds a given value with
 * probability λ·exp(−λ). That is at most twice the probability that a value which is held at all is held exactly twice,
 * which the neighbours on both sides measure. So coarse features, whose values recur, are not mistaken for copies.
 */
function matchesOf(wanted: Float32Array, values: Numbers): Matches {
  const own = wanted.length > 0 ? sortedKnown(Float32Array.from(values)) : wanted;
  const isPair = (first: number): boolean =>
    first >= 0 &&
    first + 1 < own.length &&
    own[first] === own[first + 1] &&
    own[first - 1] !== own[first] &&
    own[first + 2] !== own[first];
  let [found, chance] = [0, 0];
  for (const value of wanted) {
    const first = countBelow(own, value);
    let end = first;
    while (own[end] === value) end++;
    found += Number(end - first === 1);
    chance += Number(isPair(first - 2)) + Number(isPair(end));
  }
  return { found, chance, sharing: 1 + (2 * wanted.length) / (own.length + 1) };
}

/** Whether far more of the training values are found than chance explains, in one feature or in all together. */
function holdsValues(trainingValues: Float32Array[], { values }: UnweightedEvents): boolean {
  const each = trainingValues.map((wanted, feature) => matchesOf(wanted, values[feature]));
  const all = each.reduce((sum, { found, chance, sharing }) => ({
    found: sum.found + found,
    chance: sum.chance + chance,
    sharing: Math.max(sum.sharing, sharing),
  }));
  return [...each, all].some(
    ({ found, chance, sharing }) => found > chance + 8 * Math.sqrt(sharing * (chance + sharing)),
  );
}

/** Whether the model's file shows that it was trained on some of these events. */
export function hasSeen({ trainingValues, trainedOn }: OutsideModel, events: UnweightedEvents): boolean {
  return Boolean(
    (trainingValues && holdsValues(trainingValues, events)) || (trainedOn && holdsCopies(trainedOn, events)),
  );
}
