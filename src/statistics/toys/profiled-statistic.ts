// The statistic of a toy whose model has nuisance parameters: one free fit, and then a fit at each tested μ.
import { Fitter, startOnLine } from "../profile/fitter.ts";
import { MU } from "../profile/layout.ts";
import { NegativeLogLikelihood } from "../profile/likelihood.ts";
import type { StatisticSpec } from "./toys.task.ts";

/**
 * On −ln L. With few systematics, outcomes can tie, and their fits must agree closely enough to show it. With many,
 * the loose tolerance leaves nine in ten values of √q within 0.0002, a hundredth of their Monte Carlo error.
 */
const TOLERANCE = { tight: 5e-6, loose: 3e-4 };
const MANY_SYSTEMATICS = 8;
/** A fit that ends this many σ from its start, in some systematic, may have found another minimum. */
const JUMP = 0.5;
/** On −ln L. A fit that gains less has found the same minimum again. */
const LEAST_GAIN = 0.01;

/** Writes q̃μ of one outcome for each tested μ, or q₀. A failed fit gives NaN. */
export function profiledStatistic({ model, mus, start }: StatisticSpec): (data: Float64Array, q: Float64Array) => void {
  const likelihood = new NegativeLogLikelihood(model);
  const { varied } = likelihood.interpolation;
  const fitter = new Fitter(likelihood, varied.length < MANY_SYSTEMATICS ? TOLERANCE.tight : TOLERANCE.loose);
  const [best, trial] = [start.slice(), start.slice()];
  const fits = mus.map(() => start.slice());
  const values = new Float64Array(mus.length);
  let lowest = Number.NaN;

  /** Elsewhere the statistic is 0. */
  const needsFit = (test: number): boolean => (mus[test] === 0 ? best[MU] > 0 : best[MU] < mus[test]);
  const fitAt = (data: Float64Array, test: number, x: Float64Array): number =>
    fitter.within(MU, mus[test], mus[test], () => fitter.estimate(data, x)) ?? Number.NaN;

  function hasJumped(x: Float64Array, from: Float64Array): boolean {
    for (let k = 0; k < varied.length; k++) if (Math.abs(x[varied[k]] - from[varied[k]]) > JUMP) return true;
    return false;
  }

  /** Follows the minimum of one test back through the earlier ones and to the free fit, for as long as it is lower. */
  function followBack(data: Float64Array, first: number, from: number): void {
    trial.set(fits[from]);
    for (let test = from - 1; test >= first; test--) {
      const value = fitAt(data, test, trial);
      if (!(value < values[test] - LEAST_GAIN)) return;
      values[test] = value;
      fits[test].set(trial);
    }
    const value = fitter.estimate(data, trial) ?? Number.NaN;
    if (!(value < lowest - LEAST_GAIN)) return;
    lowest = value;
    best.set(trial);
  }

  return (data, q) => {
    best.set(start);
    lowest = fitter.estimate(data, best) ?? Number.NaN;
    if (!(lowest < Infinity)) {
      q.fill(Number.NaN);
      return;
    }
    let first = 0;
    while (first < mus.length && !needsFit(first)) first++;
    for (let test = first, nearer = best, other = best; test < mus.length; test++) {
      const x = fits[test];
      startOnLine(trial, nearer, other, mus[test]);
      x.set(trial);
      values[test] = fitAt(data, test, x);
      other = nearer;
      nearer = x;
      if (!hasJumped(x, trial)) continue;
      followBack(data, first, test);
      other = x;
    }
    for (let test = 0; test < mus.length; test++) {
      // A better free fit may have moved μ̂ past a test.
      if (test < first && needsFit(test)) values[test] = fitAt(data, test, best.slice());
      q[test] = needsFit(test) ? Math.max(0, 2 * (values[test] - lowest)) : 0;
    }
  };
}
