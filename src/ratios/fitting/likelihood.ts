import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import type { Objective } from "../../numerics/minimiser.ts";
import { addOuterProduct, dot, sum } from "../../numerics/vectors.ts";
import { type Amounts, amountsOf, type Rule, scaledTo, slopesOf } from "../amounts.ts";
import { addRangeCurvature, type Range } from "../region.ts";
import { type Prediction, predict, rowTimes, type Templates } from "./templates.ts";

/** What is fitted, as plain data. */
export interface FitModel {
  rule: Rule;
  ranges: Range[];
  /** The factor from amounts to expected events. Without it the total is that of the data, and only shapes count. */
  exposure?: number;
}

/** The expected events of each component, for data with this total. */
export function expectedAmounts(amounts: Amounts, exposure: number | undefined, total: number): Amounts {
  if (exposure === undefined) return scaledTo(total, amounts);
  return (parameters) => amounts(parameters).map((amount) => exposure * amount);
}

export function likelihoodMaker(model: FitModel): (templates: Templates, counts: Float64Array) => CellLikelihood {
  const amounts = amountsOf(model.rule);
  return (templates, counts) =>
    new CellLikelihood(templates, expectedAmounts(amounts, model.exposure, sum(counts)), model.ranges, counts);
}

/**
 * −ln L of counts in cells, up to a constant. Each cell is Poisson about a true mean that the simulation
 * measures with a Gaussian error, found in closed form (Barlow and Beeston, 1993; Conway, 2011). The
 * Gaussian holds for weights of either sign, and keeps the mean positive where the prediction is not.
 */
export class CellLikelihood implements Objective {
  readonly ranges: readonly Range[];
  readonly #templates: Templates;
  readonly #amounts: Amounts;
  readonly #counts: Float64Array;
  readonly #prediction: Prediction;
  /** The derivatives of −ln L by each component's amount, and by each pair's product of amounts. */
  readonly #byAmount: Float64Array;
  readonly #byProduct: Float64Array;
  /** Of the amounts, by parameter, at the latest point. */
  #slopes: number[][] = [];

  constructor(templates: Templates, amounts: Amounts, ranges: readonly Range[], counts: Float64Array) {
    this.ranges = ranges;
    this.#templates = templates;
    this.#amounts = amounts;
    this.#counts = counts;
    this.#prediction = { expected: new Float64Array(counts.length), variances: new Float64Array(counts.length) };
    this.#byAmount = new Float64Array(templates.componentCount);
    this.#byProduct = new Float64Array(templates.pairs.length / 2);
  }

  value(point: ArrayLike<number>, gradient?: Float64Array): number {
    const amounts = this.#amounts(point);
    const { expected, variances } = predict(this.#templates, amounts, this.#prediction);
    this.#byAmount.fill(0);
    this.#byProduct.fill(0);
    // Above 1 the minimiser's tolerance is absolute, as it should be even for a perfect fit.
    let total = 1;
    for (let cell = 0; cell < expected.length; cell++) {
      const term = cellTerm(this.#counts[cell], expected[cell], variances[cell]);
      total += term.value;
      if (gradient) this.#addDerivatives(cell, term.byExpected, term.byVariance);
    }
    if (!Number.isFinite(total)) return Infinity;
    if (gradient) this.#writeGradient(point, amounts, gradient);
    return total;
  }

  curvature(_point: ArrayLike<number>, matrix: Float64Array): void {
    const { expected, variances } = this.#prediction;
    const slopes = new Float64Array(this.#slopes.length);
    addRangeCurvature(matrix, this.ranges);
    for (let cell = 0; cell < expected.length; cell++) {
      for (let at = 0; at < slopes.length; at++)
        slopes[at] = rowTimes(this.#templates.probabilities, cell, this.#slopes[at]);
      const variance = Math.max(expected[cell], 0) + variances[cell];
      if (variance > 0) addOuterProduct(matrix, 1 / variance, slopes);
    }
  }

  /**
   * For each parameter, 1 plus the share of its information that is only noise in the templates' slopes. Such noise
   * moves the fit and does not constrain it, as in a regression on weak instruments, so −2 ln λ is too large.
   */
  inflations(point: readonly number[]): number[] {
    const size = point.length;
    const fisher = new Float64Array(size * size);
    this.value(point, new Float64Array(size));
    this.curvature(point, fisher);
    factorise(fisher, size);
    return point.map((_, parameter) => {
      const direction = new Float64Array(size).fill(1, parameter, parameter + 1);
      solveFactorised(fisher, size, direction);
      const slope = this.#slopes[0].map((_, k) => sum(this.#slopes.map((own, at) => own[k] * direction[at])));
      return 1 + Math.min(1, this.#falseInformation(this.#amounts(point), slope) / direction[parameter] || 0);
    });
  }

  /** Along a slope of the amounts, less the noise that moves with the prediction's, which profiling takes out. */
  #falseInformation(amounts: number[], slope: number[]): number {
    const { expected, variances } = this.#prediction;
    const moved = amounts.map((amount, k) => amount + slope[k]);
    const [ofSlope, ofMoved] = [slope, moved].map((factors) => predict(this.#templates, factors).variances);
    const terms = ofSlope.map((own, cell) => {
      const total = Math.max(expected[cell], 0) + variances[cell];
      const covariance = (ofMoved[cell] - variances[cell] - own) / 2;
      return total > 0 ? Math.max(0, own - covariance ** 2 / total) / total : 0;
    });
    return sum(terms);
  }

  #addDerivatives(cell: number, byExpected: number, byVariance: number): void {
    const { probabilities, covariances } = this.#templates;
    const [byAmount, byProduct] = [this.#byAmount, this.#byProduct];
    for (let k = 0; k < byAmount.length; k++) byAmount[k] += byExpected * probabilities[cell * byAmount.length + k];
    for (let k = 0; k < byProduct.length; k++) byProduct[k] += byVariance * covariances[cell * byProduct.length + k];
  }

  #writeGradient(point: ArrayLike<number>, amounts: number[], gradient: Float64Array): void {
    const { pairs } = this.#templates;
    for (let pair = 0; pair < this.#byProduct.length; pair++) {
      const [first, second] = [pairs[2 * pair], pairs[2 * pair + 1]];
      this.#byAmount[first] += this.#byProduct[pair] * amounts[second];
      this.#byAmount[second] += this.#byProduct[pair] * amounts[first];
    }
    this.#slopes = slopesOf(this.#amounts, point, this.ranges);
    for (let at = 0; at < gradient.length; at++) gradient[at] = dot(this.#byAmount, this.#slopes[at]);
  }
}

interface CellTerm {
  value: number;
  byExpected: number;
  byVariance: number;
}

function cellTerm(count: number, expected: number, variance: number): CellTerm {
  const excess = expected - variance;
  let value: number;
  let byExpected: number;
  if (count > 0) {
    const root = Math.sqrt(excess * excess + 4 * count * variance);
    const mean = excess > 0 ? (excess + root) / 2 : (2 * count * variance) / (root - excess);
    value = mean - count + count * Math.log(count / mean);
    byExpected = 1 - count / mean;
  } else {
    value = Math.max(excess, 0);
    byExpected = excess >= 0 ? 1 : expected / variance;
  }
  value += (variance * byExpected * byExpected) / 2;
  let byVariance = (-byExpected * byExpected) / 2;
  // Laplace's term for integrating over the mean. Without it, fits drift to where the prediction is noisy.
  const dataVariance = Math.max(count, 1);
  value += Math.log1p(variance / dataVariance) / 2;
  byVariance += 1 / (2 * (dataVariance + variance));
  if (count < 0) {
    // Weighted data can sum below zero. They keep their −n ln ν, with ν held off zero by its own error.
    const square = expected * expected + variance;
    value -= (count / 2) * Math.log(square);
    byExpected -= (count * expected) / square;
    byVariance -= count / (2 * square);
  }
  return { value, byExpected, byVariance };
}
