// An outside model holds no event out, so it must be used on events that it has not trained on. Some files can tell.
import { countBelow } from "../../numerics/vectors.ts";
import { holdsCopies } from "../classifier/training-record.ts";
import { sortedKnown } from "../edges.ts";
import type { UnweightedEvents } from "../training-set.ts";
import type { OutsideModel } from "./model.ts";

/**
 * Whether more of the training values are found among these events than chance explains. Where an independent sample
 * has a mean of λ events at each representable value, a given value is held by exactly one with probability λ·exp(−λ).
 * That is at most twice the probability that a value which is held is held more than once, which the neighbours on
 * both sides measure. So coarse features, whose values recur, are not mistaken for copies.
 */
function holdsValues(trainingValues: Float32Array[], { values }: UnweightedEvents): boolean {
  let [found, chance, sharing] = [0, 0, 1];
  for (const [feature, wanted] of trainingValues.entries()) {
    if (wanted.length === 0) continue;
    const own = sortedKnown(Float32Array.from(values[feature]));
    // In a small sample many training values have the same neighbours, which makes `chance` less precise.
    sharing = Math.max(sharing, 1 + (2 * wanted.length) / (own.length + 1));
    for (const value of wanted) {
      const first = countBelow(own, value);
      let end = first;
      while (own[end] === value) end++;
      found += Number(end - first === 1);
      if (first >= 2) chance += Number(own[first - 1] === own[first - 2]);
      if (end + 1 < own.length) chance += Number(own[end] === own[end + 1]);
    }
  }
  return found > chance + 8 * Math.sqrt(sharing * (chance + sharing));
}

/** Whether the model's file shows that it was trained on some of these events. */
export function hasSeen({ trainingValues, trainedOn }: OutsideModel, events: UnweightedEvents): boolean {
  return Boolean(
    (trainingValues && holdsValues(trainingValues, events)) || (trainedOn && holdsCopies(trainedOn, events)),
  );
}
