import type { Random } from "../../runtime/random.ts";
import type { Numbers } from "../columns.ts";

/** A probability density over the columns x1, x2, …. */
export interface EventDistribution {
  /** Fills one array for each dimension. */
  draw(columns: Float64Array[], random: Random): void;
  /** The normalised density's logarithm, at points given as one array for each dimension. */
  logDensity(points: readonly Numbers[]): Float64Array;
}

export const coordinateNames = (dimensions: number): string[] =>
  Array.from({ length: dimensions }, (_, index) => `x${index + 1}`);

/** Replaces each ln a of `total` with ln(a + b). */
export function addInLogs(total: Float64Array, terms: Float64Array): void {
  for (let i = 0; i < total.length; i++) {
    const larger = Math.max(total[i], terms[i]);
    const smaller = Math.min(total[i], terms[i]);
    total[i] = smaller === Number.NEGATIVE_INFINITY ? larger : larger + Math.log1p(Math.exp(smaller - larger));
  }
}

/** The first place whose cumulative value exceeds `value`, or the last place. */
export function placeIn(cumulative: Float64Array, value: number): number {
  let [low, high] = [0, cumulative.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cumulative[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function runningSum(values: ArrayLike<number>): Float64Array {
  const sums = Float64Array.from(values);
  for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
  return sums;
}
