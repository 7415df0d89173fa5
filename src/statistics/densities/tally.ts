import type { Numbers } from "../../events/columns.ts";
import { histogram, scaleHistogram } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Grid } from "./grid.ts";

/** Σw and Σw² in each cell. */
export interface Tally {
  yields: number[];
  variances: number[];
}

/** Events that each stand for `scale` times their weight. */
export interface Weighted {
  weights: Numbers;
  scale: number;
}

export interface WeightedScores extends Weighted {
  logits: Numbers;
}

export function tallyValues(values: ArrayLike<number>, { weights, scale }: Weighted, edges: number[]): Tally {
  const { sums, variances } = scaleHistogram(histogram(values, weights, edges), scale);
  return { yields: sums, variances };
}

export const tallyScores = (events: WeightedScores, { axis, edges }: Grid): Tally =>
  tallyValues(events.logits, events, axis === "logit" ? edges : edges.map((score) => Math.log(score / (1 - score))));

export const addCells = (lists: readonly number[][]): number[] =>
  lists[0].map((_, cell) => lists.reduce((total, list) => total + list[cell], 0));

export const addTallies = (tallies: readonly Tally[]): Tally => ({
  yields: addCells(tallies.map(({ yields }) => yields)),
  variances: addCells(tallies.map(({ variances }) => variances)),
});

/** The sums between consecutive `borders`, which are indices of cells. */
export const regroup = (values: number[], borders: number[]): number[] =>
  borders.slice(1).map((end, index) => sum(values.slice(borders[index], end)));

export const regroupTally = ({ yields, variances }: Tally, borders: number[]): Tally => ({
  yields: regroup(yields, borders),
  variances: regroup(variances, borders),
});

/** (Σw)²/Σw²: as many unweighted events would give the same relative error. */
export const effectiveEvents = (total: number, variance: number): number =>
  total > 0 && variance > 0 ? (total / variance) * total : 0;
