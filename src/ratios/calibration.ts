import { finiteRange } from "../numerics/histogram.ts";
import { Minimiser, type Objective } from "../numerics/minimiser.ts";
import { addOuterProduct, addScaled, clamp, dot, sum } from "../numerics/vectors.ts";
import type { WeightedColumn } from "./histograms.ts";

/** A rising, piecewise linear map from a classifier's logit to ln(p₁/p₂). */
export interface Calibration {
  knots: number[];
  /** The value at the first knot, and then the slope below it, between each two knots and above the last. */
  coefficients: number[];
}

/** No density is taken to be less than e⁻³⁰ of another, so that every ratio is finite. */
const LARGEST_LOGIT = 30;
const BINS = 400;
const KNOT_QUANTILES = [0.02, 0.15, 0.38, 0.62, 0.85, 0.98];
/** Above zero, to keep the classifier's ranking. */
const LEAST_SLOPE = 0.01;
/** Priors that matter only where events are few: neighbouring slopes are alike, and all are near 1. */
const BEND_PRECISION = 50;
const SLOPE_PRECISION = 0.2;

const bounded = (logit: number): number => clamp(logit, -LARGEST_LOGIT, LARGEST_LOGIT);

/** It overwrites the logits. */
export function calibrated({ knots, coefficients }: Calibration, logits: Float32Array): Float32Array {
  // The map is a line with a bend at each knot, and |x| finds the bends without a branch.
  const places = Float64Array.from(knots);
  const bends = places.map((_, knot) => (coefficients[knot + 2] - coefficients[knot + 1]) / 2);
  const [start, slope] = coefficients;
  for (let event = 0; event < logits.length; event++) {
    const logit = bounded(logits[event]);
    let value = start + slope * (logit - places[0]);
    for (let knot = 0; knot < places.length; knot++) {
      const beyond = logit - places[knot];
      value += bends[knot] * (beyond + Math.abs(beyond));
    }
    logits[event] = bounded(value);
  }
  return logits;
}

interface Bin {
  logit: number;
  first: number;
  second: number;
}

/**
 * Fits the ratio of two classes' score histograms by logistic regression. A smooth fit, unlike the ratio bin by bin,
 * adds almost no noise for negative morphing weights to magnify, and has a value where a histogram is empty.
 */
export function calibrate(first: WeightedColumn[], second: WeightedColumn[]): Calibration {
  const bins = binScores(first, second);
  const knots = quantiles(bins);
  const size = knots.length + 2;
  const fitted = new Float64Array(size).fill(1).fill(knots[0], 0, 1);
  const lower = new Float64Array(size).fill(LEAST_SLOPE).fill(-Infinity, 0, 1);
  new Minimiser(crossEntropy(bins, knots), size).minimise(fitted, { lower, upper: lower.map(() => Infinity) });
  return { knots, coefficients: [...fitted] };
}

/** Adds each weight to the nearest of the points `low`, `low + width` and so on. */
function addByNearest(sums: Float64Array, { values, weights }: WeightedColumn, low: number, width: number): void {
  for (let event = 0; event < values.length; event++) {
    sums[((bounded(values[event]) - low) / width + 0.5) | 0] += weights[event];
  }
}

/** Each class sums to the effective number of events of the smaller. */
function binScores(...classes: WeightedColumn[][]): Bin[] {
  const [low, high] = finiteRange(...classes.flat().map(({ values }) => values)).map(bounded);
  const width = (high - low) / BINS || 1;
  const [first, second] = classes.map((parts) => {
    const sums = new Float64Array(BINS + 1);
    for (const part of parts) addByNearest(sums, part, low, width);
    const total = sum(sums);
    const effective = total ** 2 / sum(parts.map(({ weights }) => dot(weights, weights)));
    return { shares: sums.map((value) => Math.max(0, value / total)), effective };
  });
  const events = Math.min(first.effective, second.effective);
  return Array.from(first.shares, (share, bin) => ({
    logit: low + bin * width,
    first: events * share,
    second: events * second.shares[bin],
  })).filter((bin) => bin.first + bin.second > 0);
}

function quantiles(bins: Bin[]): number[] {
  let total = 0;
  const running = bins.map((bin) => {
    total += bin.first + bin.second;
    return total;
  });
  return KNOT_QUANTILES.map((share) => bins[running.findIndex((reached) => reached >= share * total)].logit);
}

const softPlus = (value: number): number => Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));

function crossEntropy(bins: Bin[], knots: number[]): Objective {
  const size = knots.length + 2;
  const unit = (at: number): Float64Array => new Float64Array(size).fill(1, at, at + 1);
  const designs = bins.map(({ logit }) => {
    const spans = knots.map((knot, at) => Math.max(0, Math.min(logit, knots[at + 1] ?? Infinity) - knot));
    return Float64Array.of(1, Math.min(0, logit - knots[0]), ...spans);
  });
  const priors = [
    ...[...knots, 0].map((_, at) => ({ design: unit(at + 1), centre: 1, precision: SLOPE_PRECISION })),
    ...knots.map((_, at) => ({ design: unit(at + 1).fill(-1, at + 2, at + 3), centre: 0, precision: BEND_PRECISION })),
  ];
  return {
    value(coefficients, gradient) {
      let loss = 0;
      gradient.fill(0);
      for (const [bin, { first, second }] of bins.entries()) {
        const logit = dot(designs[bin], coefficients);
        loss += first * softPlus(-logit) + second * softPlus(logit);
        addScaled(gradient, (first + second) / (1 + Math.exp(-logit)) - first, designs[bin]);
      }
      for (const { design, centre, precision } of priors) {
        const pull = dot(design, coefficients) - centre;
        loss += (precision * pull ** 2) / 2;
        addScaled(gradient, precision * pull, design);
      }
      return loss;
    },
    curvature(coefficients, matrix) {
      for (const [bin, { first, second }] of bins.entries()) {
        addOuterProduct(matrix, (first + second) / (2 + 2 * Math.cosh(dot(designs[bin], coefficients))), designs[bin]);
      }
      for (const { design, precision } of priors) addOuterProduct(matrix, precision, design);
    },
  };
}
