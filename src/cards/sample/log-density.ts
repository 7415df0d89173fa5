import { numbersColumn } from "../../events/build-columns.ts";
import type { Batch, Numbers } from "../../events/columns.ts";
import { Evaluator, SLICE_ROWS } from "../../events/expressions/evaluate.ts";
import { coordinateNames, type Distribution } from "../../events/generators/distribution.ts";
import { distributionOf, type Generator } from "../../events/generators/generator.ts";
import { slicesOf } from "../../events/rows.ts";
import type { RunContext } from "../card.ts";
import type { Recipe } from "./recipe.ts";
import type { Strand } from "./strand.ts";
import { afterCut, weigh } from "./weighing.ts";

/** One strand's part of the density: `share` × the generator's density × the weight, inside the cuts. */
interface Term {
  strand: Strand;
  distribution: Distribution;
  share: number;
}

/** The share times the weight at each point, and 0 outside the cuts. */
function coefficientsOf({ strand, share }: Term, slice: Batch): Float64Array {
  const passed = strand.cuts.reduce((rows, cut) => rows.where(cut), new Evaluator(slice));
  const weights = strand.weight && passed.numbers(strand.weight);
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

/** Under a cut or a weight, the normalisation is the sample's own sum of weights, so it agrees with the events. */
export async function logDensity(recipe: Recipe, points: readonly Numbers[], run: RunContext): Promise<Float64Array> {
  const weighing = await weigh(recipe, run);
  const total = afterCut(recipe, weighing).sum;
  const terms = weighing.files.flat().map(({ strand, factor }): Term => {
    const { generator } = strand.source.origins[0] as { generator: Generator };
    return { strand, distribution: distributionOf(generator.shape), share: (factor * generator.events) / total };
  });
  const out = new Float64Array(points[0].length);
  const columns = new Map(coordinateNames(points.length).map((name, index) => [name, numbersColumn(points[index])]));
  let start = 0;
  for (const slice of slicesOf({ rows: out.length, columns }, SLICE_ROWS)) {
    const end = start + slice.rows;
    const coordinates = points.map((values) => values.subarray(start, end));
    const logs = terms.map((term) => term.distribution.logDensity(coordinates));
    const coefficients = terms.map((term) => coefficientsOf(term, slice));
    sumInLogs(logs, coefficients, out.subarray(start, end));
    start = end;
  }
  return out;
}
