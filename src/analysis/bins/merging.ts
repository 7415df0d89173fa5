import { sum } from "../../numerics/vectors.ts";
import type { Channel } from "../../statistics/model.ts";
import { type BinSums, effectiveEvents, regroup } from "./sums.ts";
import { type Tail, tailsVariance } from "./tails.ts";

/** With fewer effective background events in a bin, a downward fluctuation of the simulation invents sensitivity. */
export const LEAST_EVENTS = 10;

/** Ten equal weights must count as ten, however their sum rounds. */
export const holdsEnough = (total: number, variance: number): boolean =>
  effectiveEvents(total, variance) >= LEAST_EVENTS * (1 - 1e-9);

/** The sums of a class, with the tails of its samples if it is the background. */
export interface ExtendedSums extends BinSums {
  tails?: Tail[];
}

const POOLED_EVENTS = 400;

/**
 * The variance of the yield of the bins from `from` up to `to`, as τ × yield with τ = Σw²/Σw.
 *
 * τ comes from the neighbours alone. The bins' own τ moves with their fluctuation (up for widely spread weights,
 * down for negative ones), so a fit would trust fluctuations of one sign more than the other, and that bias adds up
 * over the bins. Half of their own Σw² is a floor, for a rare heavy event that the neighbours lack. So are the
 * extended tails, for heavy events that are missing altogether.
 */
export function pooledVariance({ yields, variances, tails = [] }: ExtendedSums, from: number, to: number): number {
  const [ownYield, ownVariance] = [yields, variances].map((values) => sum(values.slice(from, to)));
  let [total, variance] = [0, 0];
  for (let step = 0; effectiveEvents(total, variance) < POOLED_EVENTS; step++) {
    const neighbours = [from - 1 - step, to + step].filter((bin) => bin >= 0 && bin < yields.length);
    if (neighbours.length === 0) {
      total += ownYield;
      variance += ownVariance;
      break;
    }
    for (const bin of neighbours) {
      total += yields[bin];
      variance += variances[bin];
    }
  }
  return Math.max(total > 0 ? (ownYield * variance) / total : 0, ownVariance / 2, tailsVariance(tails, from, to));
}

/** Merges bins, from the signal's end, until each is sound. */
function soundBorders(bins: number, isSound: (from: number, to: number) => boolean): number[] {
  const borders = [bins];
  for (let from = bins - 1; from > 0; from--) if (isSound(from, borders[0])) borders.unshift(from);
  while (borders.length > 1 && !isSound(0, borders[0])) borders.shift();
  return [0, ...borders];
}

/** The same by a rule on each merged bin's yield and variance alone. */
export const bordersOf = (
  yields: number[],
  variances: number[],
  isSound: (total: number, variance: number) => boolean,
): number[] =>
  soundBorders(yields.length, (from, to) => isSound(sum(yields.slice(from, to)), sum(variances.slice(from, to))));

/**
 * Merges bins, from the signal's end, until each holds enough background and no negative sum of any of
 * `nonNegative`. It gives the borders of the merged bins, as indices from 0 to the number of bins.
 */
export function mergeBins(background: ExtendedSums, nonNegative: readonly number[][]): number[] {
  const isSound = (from: number, to: number): boolean =>
    holdsEnough(sum(background.yields.slice(from, to)), pooledVariance(background, from, to)) &&
    nonNegative.every((values) => sum(values.slice(from, to)) >= 0);
  return soundBorders(background.yields.length, isSound);
}

/** The statistical error of each merged bin over its yield, and 0 for an empty one. */
export const relativeErrors = (sums: ExtendedSums, borders: number[]): number[] =>
  borders.slice(1).map((to, bin) => {
    const total = sum(sums.yields.slice(borders[bin], to));
    return total > 0 ? Math.sqrt(pooledVariance(sums, borders[bin], to)) / total : 0;
  });

/** A channel with its bins merged. It must have no modifier with errors by bin yet. */
export function regrouped({ name, templates, observed, covariances }: Channel, borders: number[]): Channel {
  const joined = (values: number[]): number[] => regroup(values, borders);
  return {
    name,
    templates: templates.map((template) => ({
      name: template.name,
      yields: joined(template.yields),
      modifiers: template.modifiers.map((one) =>
        one.type === "histosys" ? { ...one, up: joined(one.up), down: joined(one.down) } : one,
      ),
    })),
    observed: observed && joined(observed),
    covariances: covariances?.map((pair) => ({ ...pair, values: joined(pair.values) })),
  };
}
