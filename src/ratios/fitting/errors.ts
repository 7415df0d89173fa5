import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import { addOuterProduct, sum } from "../../numerics/vectors.ts";
import { type Amounts, slopesOf } from "../amounts.ts";
import { addRangeCurvature, type Range } from "../region.ts";
import { project, type Sketch } from "../shares.ts";
import { type Cells, cellsOfEvents } from "./cells.ts";
import { predict, type Templates } from "./templates.ts";

/** Standard deviations of the fitted parameters, by their cause. */
export interface Errors {
  /** From the fluctuation of the data. */
  statistical: number[];
  /** From that of the simulated events in the templates. */
  calibration: number[];
  /**
   * How far the fit of the same data moves with another training. Poor classifiers cost precision and cannot bias
   * a fit to templates, so this is a part of the statistical error.
   */
  training: number[];
}

/** The errors near a point, by linear propagation from the cells. `amounts` are expected events. */
export function errorsAt(
  { cells, templates, sketch }: { cells: Cells; templates: Templates; sketch: Sketch },
  amounts: Amounts,
  ranges: readonly Range[],
  point: number[],
): Errors {
  const here = amounts(point);
  const { expected, variances } = predict(templates, here);
  const slopes = slopesOf(amounts, point, ranges).map((slope) => predict(templates, slope).expected);
  const influences = influencesOf(slopes, ranges, (cell) => Math.max(0, expected[cell]) + variances[cell]);
  const propagated = (cellVariances: Float64Array): number[] =>
    point.map((_, at) => Math.sqrt(sum(cellVariances.map((variance, cell) => variance * influences[cell][at] ** 2))));

  const [own, other] = [sketch.shares, sketch.otherShares].map((shares) => cellsOfEvents(cells, shares, here.length));
  const plane = Float64Array.from(here);
  const events = sketch.weights.map((weight, event) => weight * Math.max(0, project(plane, sketch.shares, event)));
  const training = point.map((_, at) => {
    const moves = events.map(
      (count, event) => count * (influences[own[event]][at] - influences[other[event]][at]) ** 2,
    );
    return Math.sqrt(sum(moves) / 2);
  });
  return {
    statistical: propagated(expected.map((mean) => Math.max(0, mean))),
    calibration: propagated(variances),
    training,
  };
}

/** For each cell, how far one more event in it moves each parameter. */
function influencesOf(
  slopes: Float64Array[],
  ranges: readonly Range[],
  varianceOf: (cell: number) => number,
): Float64Array[] {
  const size = ranges.length;
  const fisher = new Float64Array(size * size);
  addRangeCurvature(fisher, ranges);
  const scores = Array.from(slopes[0], (_, cell) => {
    const variance = varianceOf(cell) || Infinity;
    const ofCell = Float64Array.from(slopes, (slope) => slope[cell]);
    addOuterProduct(fisher, 1 / variance, ofCell);
    return ofCell.map((slope) => slope / variance);
  });
  factorise(fisher, size);
  for (const score of scores) solveFactorised(fisher, size, score);
  return scores;
}
