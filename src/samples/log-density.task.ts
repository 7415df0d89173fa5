import { numbersColumn } from "../events/build-columns.ts";
import type { Batch, Numbers } from "../events/columns.ts";
import { Evaluator, SLICE_ROWS } from "../events/expressions/evaluate.ts";
import { coordinateNames } from "../events/generators/distribution.ts";
import { distributionOf, type Generator } from "../events/generators/generator.ts";
import { defineTask, oncePerJob } from "../runtime/task.ts";
import type { Selection } from "./selection.ts";

/** One selection's part of the density: `share` × the generator's density × the weight, inside the cuts. */
export interface Term {
  selection: Pick<Selection, "cuts" | "weight">;
  shape: Generator["shape"];
  share: number;
}

/** The share times the weight at each point, and 0 outside the cuts. */
function coefficientsOf({ selection, share }: Term, slice: Batch): Float64Array {
  const passed = selection.cuts.reduce((rows, cut) => rows.where(cut), new Evaluator(slice));
  const weights = selection.weight && passed.numbers(selection.weight);
  const coefficients = new Float64Array(slice.rows);
  for (let point = 0; point < passed.rows; point++) {
    coefficients[passed.chosen ? passed.chosen[point] : point] = weights ? share * weights[point] : share;
  }
  return coefficients;
}

/** The terms may be negative, so they are summed relative to the largest. A sum that is not positive counts as 0. */
function sumInLogs(logs: Float64Array[], coefficients: Float64Array[], out: Float64Array): void {
  for (let point = 0; point < out.length; point++) {
    let largest = Number.NEGATIVE_INFINITY;
    let total = 0;
    for (let term = 0; term < logs.length; term++) {
      if (coefficients[term][point]) largest = Math.max(largest, logs[term][point]);
    }
    for (let term = 0; term < logs.length; term++) {
      if (coefficients[term][point]) total += coefficients[term][point] * Math.exp(logs[term][point] - largest);
    }
    out[point] = total > 0 ? largest + Math.log(total) : Number.NEGATIVE_INFINITY;
  }
}

interface Input {
  terms: Term[];
  points: readonly Numbers[];
  out: Float64Array;
}

const distributionsOf = oncePerJob(({ terms }: Input) => terms.map(({ shape }) => distributionOf(shape)));

/** Fills one slice of `out`. */
export default defineTask<Input, void>("log-density", (input, index) => {
  const { terms, points, out } = input;
  const [start, end] = [index * SLICE_ROWS, Math.min(out.length, (index + 1) * SLICE_ROWS)];
  const coordinates = points.map((values) => values.subarray(start, end));
  const columns = new Map(coordinateNames(points.length).map((name, at) => [name, numbersColumn(coordinates[at])]));
  const logs = distributionsOf(input).map((distribution) => distribution.logDensity(coordinates));
  const coefficients = terms.map((term) => coefficientsOf(term, { rows: end - start, columns }));
  sumInLogs(logs, coefficients, out.subarray(start, end));
});
