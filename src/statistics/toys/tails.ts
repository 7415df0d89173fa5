import { argsort } from "../../numerics/ranking.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import { countBelow } from "../../numerics/vectors.ts";
import type { Estimate } from "../hypothesis-test.ts";

/** A statistic over weighted outcomes. The weights are logs of probabilities under two hypotheses. */
export interface Distribution {
  statistics: Float64Array;
  logTruthWeights: Float64Array;
  logTestedWeights: Float64Array;
  /** Whether these are all the outcomes there are, and so have no Monte Carlo error. */
  exact: boolean;
}

/** The outcomes whose statistic is at least `q`, ties included. */
export interface ToyTail {
  q: Estimate;
  /** ln of their probability under the tested hypothesis. */
  logP: Estimate;
  /** The same over their probability under the truth: ln CLs, if the truth is the background. */
  logRatio: Estimate;
}

/** Fits of one outcome agree to this share of the statistic, so values this close are tied. */
const TIE = 1e-5;

const tieFloor = (q: number): number => Math.max(q - TIE * (1 + q), q / 2);

/** The tails that hold the given shares of the true hypothesis, and the tail of an observed value. */
export function toyTailsOf(
  distribution: Distribution,
  shares: number[],
  observed?: number,
): { atShares: ToyTail[]; observed?: ToyTail } {
  const { statistics } = distribution;
  const order = argsort(new Float32Array(statistics)).reverse();
  // Failed fits are NaN, which now come first.
  const falling = order.subarray(order.findIndex((outcome) => !Number.isNaN(statistics[outcome])));
  const quantiles = quantilesOf(distribution, falling, shares);
  const tails = sumTails(distribution, falling, observed === undefined ? quantiles : [...quantiles, observed]);
  const atShares = shares.map((_, index) => {
    const [before, tail, after] = tails.slice(3 * index, 3 * index + 3);
    const widened = (key: keyof ToyTail): Estimate => {
      const sway = Math.abs(after[key].value - before[key].value) / 2;
      return { value: tail[key].value, error: Math.hypot(tail[key].error, Number.isFinite(sway) ? sway : 0) };
    };
    return { q: widened("q"), logP: widened("logP"), logRatio: widened("logRatio") };
  });
  return { atShares, observed: tails.at(quantiles.length) };
}

/** For each share, the quantile of the statistic, between the two that the share's Monte Carlo error allows. */
function quantilesOf(distribution: Distribution, falling: Uint32Array, shares: number[]): number[] {
  const { statistics, logTruthWeights, exact } = distribution;
  const cumulative = new Float64Array(falling.length);
  let total = 0;
  let squares = 0;
  for (let rank = 0; rank < falling.length; rank++) {
    const weight = Math.exp(logTruthWeights[falling[rank]]);
    total += weight;
    squares += weight * weight;
    cumulative[rank] = total;
  }
  const quantile = (target: number): number =>
    statistics[falling[Math.min(countBelow(cumulative, target), falling.length - 1)]];
  return shares.flatMap((share) => {
    const error = exact ? 0 : Math.sqrt(share * (1 - share) * squares);
    return [-error, 0, error].map((by) => quantile(share * total + by));
  });
}

/** A running sum of weights and their squares, in units of the largest so far, so that no tail underflows. */
class WeightSum {
  logUnit = -Number.MAX_VALUE;
  total = 0;
  squares = 0;
  /** The factor by which the latest `add` shrank the sums. */
  shrink = Number.NaN;

  /** Gives the weight in the new unit. */
  add(logWeight: number): number {
    this.shrink = 1;
    if (logWeight > this.logUnit) {
      this.shrink = Math.exp(this.logUnit - logWeight);
      this.total *= this.shrink;
      this.squares *= this.shrink * this.shrink;
      this.logUnit = logWeight;
    }
    const weight = Math.exp(logWeight - this.logUnit);
    this.total += weight;
    this.squares += weight * weight;
    return weight;
  }

  get log(): number {
    return this.logUnit + Math.log(this.total);
  }
}

/** One pass down the outcomes sums the tail of every threshold. */
function sumTails(distribution: Distribution, falling: Uint32Array, thresholds: number[]): ToyTail[] {
  const { statistics, logTruthWeights, logTestedWeights, exact } = distribution;
  const [truth, tested] = [new WeightSum(), new WeightSum()];
  const errorOf = (variance: number): number => (exact || !(variance > 0) ? 0 : Math.sqrt(variance));
  const tails: ToyTail[] = [];
  const stops = [...thresholds, 0];
  let rank = 0;
  let products = 0;
  for (const index of argsort(new Float64Array(stops)).reverse()) {
    const floor = tieFloor(stops[index]);
    for (; rank < falling.length && statistics[falling[rank]] >= floor; rank++) {
      const product = truth.add(logTruthWeights[falling[rank]]) * tested.add(logTestedWeights[falling[rank]]);
      products = products * truth.shrink * tested.shrink + product;
    }
    const [ofTruth, ofTested] = [truth, tested].map(({ squares, total }) => squares / total ** 2);
    const ofRatio = ofTruth + ofTested - (2 * products) / (truth.total * tested.total);
    tails[index] = {
      q: { value: stops[index], error: 0 },
      logP: { value: tested.log, error: errorOf(ofTested - 1 / falling.length) },
      logRatio: { value: tested.total > 0 ? tested.log - truth.log : -Infinity, error: errorOf(ofRatio) },
    };
  }
  for (const { logP, logRatio } of tails) {
    // A tail that holds most of a hypothesis is known better as a share of its total, and cannot then pass 1.
    const logTotal = logP.value > -Math.LN2 ? tested.log : 0;
    logP.value -= logTotal;
    logRatio.value += truth.log - logTotal;
  }
  return tails.slice(0, -1);
}

/** With fewer toys than this beyond a value, its tail is extrapolated. */
const LEAST_BEYOND = 10;

/**
 * ln of the share of unweighted toys at or above `q`. Past their reach it follows `logTail`, a known tail of the right
 * form, with the statistic stretched so that the two meet at the last toys.
 */
export function tailAmongToys(statistics: number[], q: number, logTail: (value: number) => number): number {
  const beyond = statistics.filter((value) => value >= q - 1e-3).length;
  const counted = Math.log((beyond + 1) / (statistics.length + 1));
  if (beyond >= LEAST_BEYOND) return counted;
  const anchor = Float64Array.from(statistics).sort().at(-LEAST_BEYOND) ?? 0;
  const meeting = findPositiveRoot((value) => Math.log(LEAST_BEYOND / statistics.length) - logTail(value), anchor || 1);
  return meeting && anchor > 0 ? logTail((q * meeting) / anchor) : counted;
}
