import { dot, sum } from "../../numerics/vectors.ts";
import { type BinnedModel, hasOnlyMu, signalAndBackground } from "../model.ts";
import { MU } from "../profile/layout.ts";
import { profiledStatistic } from "./profiled-statistic.ts";

/**
 * Writes q̃μ of the data for each tested μ, or q₀ where that is 0. A failed fit gives NaN. `logRatios` are the log
 * densities of the data under the tested hypotheses, less any one constant.
 */
export type Statistic = (data: Float64Array, q: Float64Array, logRatios: Float64Array) => void;

export interface StatisticSpec {
  model: BinnedModel;
  /** In rising order. */
  mus: number[];
  /** Parameters near a typical toy's best fit, with μ above zero. */
  start: Float64Array;
}

export const makeStatistic = (spec: StatisticSpec): Statistic =>
  hasOnlyMu(spec.model) ? plainStatistic(spec) : profiledStatistic(spec);

/** Without nuisance parameters ln L(μ) = Σ n ln(b + μs) − μS, and no fit is needed at a tested μ. */
function plainStatistic({ model, mus, start }: StatisticSpec): Statistic {
  const yields = signalAndBackground(model);
  const total = sum(yields.signal);
  // Each bin's mean is measured in units of its background, if it has any, which keeps the digits of a weak signal.
  const floor = Float64Array.from(yields.background, (b) => (b > 0 ? 1 : 0));
  const rise = Float64Array.from(yields.signal, (s, bin) => s / (yields.background[bin] || 1));
  const logMean = (mu: number, bin: number): number =>
    Math.log(Math.max(Number.MIN_VALUE, floor[bin] + mu * rise[bin]));
  const firstLogMeans = rise.map((_, bin) => logMean(mus[0], bin));
  const highestMu = rise.reduce(
    (most, slope, bin) => (slope < 0 ? Math.min(most, -floor[bin] / slope) : most),
    Infinity,
  );

  return (counts, q, logRatios) => {
    const muHat = solveMuHat(counts, floor, rise, total, start[MU], highestMu);
    let best = -muHat * total;
    let needsSignal = false;
    for (let bin = 0; bin < counts.length; bin++) {
      if (counts[bin] === 0) continue;
      if (floor[bin] === 0) needsSignal = true;
      if (muHat > 0) best += counts[bin] * logMean(muHat, bin);
    }
    const bestRatio = best - (dot(firstLogMeans, counts) - mus[0] * total) + logRatios[0];
    for (let test = 0; test < mus.length; test++) {
      const mu = mus[test];
      if (mu === 0) q[test] = needsSignal ? Infinity : Math.max(0, 2 * best);
      else q[test] = muHat >= mu ? 0 : Math.max(0, 2 * (bestRatio - logRatios[test]));
    }
  };
}

const MOST_STEPS = 100;

/**
 * Solves Eq. (8) of Arganda et al., Σ n s/(b + μs) = S, for μ ≥ 0. Newton's method is applied to the reciprocal of
 * the sum, which is linear for one bin and nearly so for many; bisection guards it.
 */
function solveMuHat(
  counts: Float64Array,
  floor: Float64Array,
  rise: Float64Array,
  total: number,
  guess: number,
  highestMu: number,
): number {
  let atZero = 0;
  for (let bin = 0; bin < counts.length; bin++) {
    if (counts[bin] > 0) atZero += floor[bin] > 0 ? counts[bin] * rise[bin] : Infinity;
  }
  if (atZero <= total) return 0;
  let [low, high] = [0, highestMu];
  let mu = Math.min(guess, highestMu / 2);
  for (let step = 0; step < MOST_STEPS; step++) {
    let first = 0;
    let second = 0;
    for (let bin = 0; bin < counts.length; bin++) {
      const share = rise[bin] / (floor[bin] + mu * rise[bin]);
      first += counts[bin] * share;
      second += counts[bin] * share * share;
    }
    if (first > total) low = mu;
    else high = mu;
    const next = mu + ((first - total) / second) * (first > 0 && total > 0 ? first / total : 1);
    const isInside = next >= low && next <= high && next > 0;
    if (isInside && Math.abs(first - total) < 1e-3 * Math.sqrt(second)) return next;
    mu = isInside ? next : (low + high) / 2;
  }
  return mu;
}
