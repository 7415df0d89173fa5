import { sum } from "../../numerics/vectors.ts";
import type { Pool } from "../pools.ts";

/** How each component's simulated events fall into the cells, and how well that is known. */
export interface Templates {
  cellCount: number;
  componentCount: number;
  /** By cell and then component. Each component sums to 1. */
  probabilities: Float64Array;
  /** The pairs of components that share events, each with itself included, as two indices each. */
  pairs: Int32Array;
  /** By cell and then pair: the covariance of the two probabilities, doubled where the components differ. */
  covariances: Float64Array;
}

/** By cell, the sums of some of a pool's weights, or of their products with `others`. */
export type CellSums = (pool: number, weights: Float64Array, others?: Float64Array) => Float64Array;

/** `cells` has each pool's cell of each event. */
export const tabulate = (pools: readonly Pool[], cells: readonly Int16Array[], cellCount: number): Templates =>
  templatesOf(pools, cellCount, (pool, weights, others) => sumByCell(cells[pool], cellCount, weights, others));

export function templatesOf(pools: readonly Pool[], cellCount: number, sumsOf: CellSums): Templates {
  const componentCount = 1 + Math.max(...pools.flatMap(({ members }) => members.map(({ component }) => component)));
  const probabilities = new Float64Array(cellCount * componentCount);
  const totals = new Float64Array(componentCount);
  const products = new Map<number, Float64Array>();
  for (const [pool, { members }] of pools.entries()) {
    for (const [at, first] of members.entries()) {
      const sums = sumsOf(pool, first.weights);
      totals[first.component] += sum(sums);
      for (const [cell, value] of sums.entries()) probabilities[cell * componentCount + first.component] += value;
      for (const second of members.slice(at)) {
        const pair = first.component * componentCount + second.component;
        const squares = sumsOf(pool, first.weights, second.weights);
        // One more event in every cell, so that a cell that the simulation missed is not taken as certainly empty.
        const unseen = sum(squares) / first.weights.length;
        const known = products.get(pair);
        products.set(
          pair,
          squares.map((value, cell) => value + unseen + (known?.[cell] ?? 0)),
        );
      }
    }
  }
  const pairs = [...products.keys()].map((pair) => [Math.floor(pair / componentCount), pair % componentCount]);
  const covariances = new Float64Array(cellCount * pairs.length);
  for (const [pair, squares] of [...products.values()].entries()) {
    const [first, second] = pairs[pair];
    const scale = (first === second ? 1 : 2) / (totals[first] * totals[second]);
    for (const [cell, value] of squares.entries()) covariances[cell * pairs.length + pair] = scale * value;
  }
  return {
    cellCount,
    componentCount,
    probabilities: probabilities.map((value, at) => value / totals[at % componentCount]),
    pairs: Int32Array.from(pairs.flat()),
    covariances,
  };
}

/** Of the weights, or of their products with `others`. */
export function sumByCell(
  cells: Int16Array,
  cellCount: number,
  weights: ArrayLike<number>,
  others?: ArrayLike<number>,
): Float64Array {
  const sums = new Float64Array(cellCount);
  for (let event = 0; event < cells.length; event++) {
    sums[cells[event]] += others ? weights[event] * others[event] : weights[event];
  }
  return sums;
}

/** One row of a table that is stored by rows, times a vector. */
export function rowTimes(table: Float64Array, row: number, vector: readonly number[]): number {
  const start = row * vector.length;
  let total = 0;
  for (let at = 0; at < vector.length; at++) total += table[start + at] * vector[at];
  return total;
}

/** The expected events in each cell, and the variance of that from the simulation. */
export interface Prediction {
  expected: Float64Array;
  variances: Float64Array;
}

/** For components with these amounts. It writes into `prediction`, if one is given. */
export function predict(
  { cellCount, probabilities, pairs, covariances }: Templates,
  amounts: readonly number[],
  prediction: Prediction = { expected: new Float64Array(cellCount), variances: new Float64Array(cellCount) },
): Prediction {
  const products: number[] = [];
  for (let at = 0; at < pairs.length; at += 2) products.push(amounts[pairs[at]] * amounts[pairs[at + 1]]);
  for (let cell = 0; cell < cellCount; cell++) {
    prediction.expected[cell] = rowTimes(probabilities, cell, amounts);
    prediction.variances[cell] = Math.max(0, rowTimes(covariances, cell, products));
  }
  return prediction;
}
