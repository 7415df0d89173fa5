import { sum } from "../../numerics/vectors.ts";
import { effectiveEvents, type Tally } from "./tally.ts";

/** With fewer effective background events in a cell, a downward fluctuation of the simulation invents sensitivity. */
export const LEAST_EVENTS = 10;

/** Ten equal weights must count as ten, however their sum rounds. */
export const holdsEnough = (total: number, variance: number): boolean =>
  effectiveEvents(total, variance) >= LEAST_EVENTS * (1 - 1e-9);

const POOLED_EVENTS = 400;

/**
 * The variance of the yield of the cells from `from` up to `to`, as τ × yield with τ = Σw²/Σw.
 *
 * τ comes from the neighbours alone. The cells' own τ moves with their fluctuation (up for widely spread weights,
 * down for negative ones), so a fit would trust fluctuations of one sign more than the other, and that bias adds up
 * over the cells. Half of their own Σw² is a floor, for a rare heavy event that the neighbours lack.
 */
export function pooledVariance({ yields, variances }: Tally, from: number, to: number): number {
  const [ownYield, ownVariance] = [yields, variances].map((values) => sum(values.slice(from, to)));
  let [total, variance] = [0, 0];
  for (let step = 0; effectiveEvents(total, variance) < POOLED_EVENTS; step++) {
    const neighbours = [from - 1 - step, to + step].filter((cell) => cell >= 0 && cell < yields.length);
    if (neighbours.length === 0) {
      total += ownYield;
      variance += ownVariance;
      break;
    }
    for (const cell of neighbours) {
      total += yields[cell];
      variance += variances[cell];
    }
  }
  return Math.max(total > 0 ? (ownYield * variance) / total : 0, ownVariance / 2);
}

/**
 * Merges cells, from the signal's end, until each holds enough background and no negative sum of any of
 * `nonNegative`. It gives the borders of the merged cells, as indices from 0 to the number of cells.
 */
export function mergeCells(background: Tally, nonNegative: readonly number[][]): number[] {
  const isSound = (from: number, to: number): boolean =>
    holdsEnough(sum(background.yields.slice(from, to)), pooledVariance(background, from, to)) &&
    nonNegative.every((values) => sum(values.slice(from, to)) >= 0);
  const borders = [background.yields.length];
  for (let from = borders[0] - 1; from > 0; from--) if (isSound(from, borders[0])) borders.unshift(from);
  while (borders.length > 1 && !isSound(0, borders[0])) borders.shift();
  return [0, ...borders];
}

/** The statistical error of each merged cell over its yield, and 0 for an empty one. */
export const relativeErrors = (tally: Tally, borders: number[]): number[] =>
  borders.slice(1).map((to, cell) => {
    const total = sum(tally.yields.slice(borders[cell], to));
    return total > 0 ? Math.sqrt(pooledVariance(tally, borders[cell], to)) / total : 0;
  });
