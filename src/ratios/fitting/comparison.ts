import { chiSquaredTail } from "../../numerics/gamma.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Prediction } from "./templates.ts";

/** The data beside the fitted model, in groups of cells. */
export interface Comparison {
  observed: number[];
  expected: number[];
  /** The standard deviation of their difference. */
  errors: number[];
  /** Of Pearson's χ². It is 1 if there are too few groups to tell. */
  p: number;
}

const MOST_GROUPS = 20;
const EVENTS_PER_GROUP = 20;

/** Joins the cells, in rising order of `ranks`, into groups of about equal expectation. */
export function compare(counts: Float64Array, fit: Prediction, ranks: Float64Array, fitted: number): Comparison {
  const order = [...counts.keys()].sort((a, b) => ranks[a] - ranks[b]);
  const least = Math.max(EVENTS_PER_GROUP, sum(fit.expected) / MOST_GROUPS);
  const groups: number[][] = [[]];
  let [filled, left] = [0, sum(fit.expected)];
  for (const cell of order) {
    if (filled >= least && left >= EVENTS_PER_GROUP) {
      groups.push([]);
      filled = 0;
    }
    groups[groups.length - 1].push(cell);
    filled += fit.expected[cell];
    left -= fit.expected[cell];
  }
  const [observed, expected, variances] = [counts, fit.expected, fit.variances].map((values) =>
    groups.map((cells) => sum(cells.map((cell) => values[cell]))),
  );
  const errors = expected.map((mean, group) => Math.sqrt(Math.max(0, mean) + variances[group]));
  const chiSquared = sum(observed.map((count, group) => ((count - expected[group]) / errors[group]) ** 2));
  const degrees = groups.length - fitted;
  return { observed, expected, errors, p: degrees > 0 ? chiSquaredTail(chiSquared, degrees) : 1 };
}
