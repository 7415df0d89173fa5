import { findPositiveRoot } from "../../numerics/roots.ts";
import { countBelow } from "../../numerics/vectors.ts";
import { MemoryLayout, view } from "../../runtime/kernels.ts";
import type { Estimate } from "../hypothesis-test.ts";
import { kernelMemory } from "../kernel-memory.ts";
import { upperQuantiles } from "./quantiles.ts";

/** A statistic over weighted outcomes. The weights are logs of probabilities under two hypotheses. */
export interface Distribution {
  statistics: Float64Array;
  logTruthWeights: Float64Array;
  logTestedWeights: Float64Array;
  /** The exponentials of `logTruthWeights`, and the sum of their squares. */
  truthWeights: Float64Array;
  truthSquares: number;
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

const tieFloor = (q: number): number => (q < Infinity ? Math.max(q - TIE * (1 + q), q / 2) : q);

/** The tails that hold the given shares of the true hypothesis, and the tail of an observed value. */
export function toyTailsOf(
  distribution: Distribution,
  shares: number[],
  observed?: number,
): { atShares: ToyTail[]; observed?: ToyTail } {
  const quantiles = quantilesOf(distribution, shares);
  const tails = sumTails(distribution, observed === undefined ? quantiles : [...quantiles, observed]);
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
function quantilesOf({ statistics, truthWeights, truthSquares, exact }: Distribution, shares: number[]): number[] {
  return upperQuantiles(statistics, truthWeights, (total) =>
    shares.flatMap((share) => {
      const error = exact ? 0 : Math.sqrt(share * (1 - share) * truthSquares);
      return [-error, 0, error].map((by) => share * total + by);
    }),
  );
}

/** A sum of weights and of their squares, in units of the largest, so that no tail underflows. */
class WeightSum {
  logUnit = -Number.MAX_VALUE;
  total = 0;
  squares = 0;

  /** Gives the factors that bring the former sum and the added one to the new unit. */
  add(logUnit: number, total: number, squares: number): [former: number, added: number] {
    const larger = Math.max(this.logUnit, logUnit);
    const [former, added] = [Math.exp(this.logUnit - larger), Math.exp(logUnit - larger)];
    this.logUnit = larger;
    this.total = former * this.total + added * total;
    this.squares = former * former * this.squares + added * added * squares;
    return [former, added];
  }

  get log(): number {
    return this.logUnit + Math.log(this.total);
  }
}

/** The outcomes that fit a core's cache. */
const CHUNK = 8192;
/** The numbers that kernels/tails.ts gives for a segment. */
const SUMS = 8;

/** For each chunk of the outcomes, the sums of the segments between the rising floors. Failed fits lie below all. */
function segmentSums(
  { statistics, logTruthWeights, logTestedWeights }: Distribution,
  floors: number[],
): Float64Array[] {
  const segments = 2 ** Math.ceil(Math.log2(floors.length + 1));
  const layout = new MemoryLayout();
  const [sums, edges] = [layout.reserve("f64", SUMS * segments), layout.reserve("f64", segments)];
  const [q, truth, tested] = [0, 1, 2].map(() => layout.reserve("f64", CHUNK));
  const own = kernelMemory(tested);
  own.user = layout;
  const { memory, kernels } = own;
  // No statistic reaches a floor of NaN.
  view(memory, edges).fill(Number.NaN).set(floors);
  const chunks: Float64Array[] = [];
  for (let first = 0; first < statistics.length; first += CHUNK) {
    const end = Math.min(statistics.length, first + CHUNK);
    view(memory, q).set(statistics.subarray(first, end));
    view(memory, truth).set(logTruthWeights.subarray(first, end));
    view(memory, tested).set(logTestedWeights.subarray(first, end));
    kernels.sumSegments(sums.address, edges.address, segments, q.address, truth.address, tested.address, end - first);
    chunks.push(view(memory, sums).slice());
  }
  return chunks;
}

/** One pass down the segments sums the tail of every threshold. */
function sumTails(distribution: Distribution, thresholds: number[]): ToyTail[] {
  const floors = [...new Set([0, ...thresholds.map(tieFloor)])].sort((first, second) => first - second);
  const chunks = segmentSums(distribution, floors);
  const [truth, tested] = [new WeightSum(), new WeightSum()];
  let [products, outcomes] = [0, 0];
  const above = floors.map(() => ({ logTruth: 0, logTested: 0, ofTested: 0, ofRatio: 0 }));
  for (let floor = floors.length - 1; floor >= 0; floor--) {
    for (const sums of chunks) {
      const at = SUMS * (floor + 1);
      const byTruth = truth.add(sums[at], sums[at + 2], sums[at + 4]);
      const byTested = tested.add(sums[at + 1], sums[at + 3], sums[at + 5]);
      products = products * byTruth[0] * byTested[0] + sums[at + 6] * byTruth[1] * byTested[1];
      outcomes += sums[at + 7];
    }
    const [ofTruth, ofTested] = [truth, tested].map(({ squares, total }) => squares / total ** 2);
    const ofRatio = ofTruth + ofTested - (2 * products) / (truth.total * tested.total);
    above[floor] = { logTruth: truth.log, logTested: tested.log, ofTested, ofRatio };
  }
  const errorOf = (variance: number): number => (distribution.exact || !(variance > 0) ? 0 : Math.sqrt(variance));
  const tails = thresholds.map((q): ToyTail => {
    const { logTruth, logTested, ofTested, ofRatio } = above[countBelow(floors, tieFloor(q))];
    return {
      q: { value: q, error: 0 },
      logP: { value: logTested, error: errorOf(ofTested - 1 / outcomes) },
      logRatio: { value: logTested > -Infinity ? logTested - logTruth : -Infinity, error: errorOf(ofRatio) },
    };
  });
  for (const { logP, logRatio } of tails) {
    // A tail that holds most of a hypothesis is known better as a share of its total, and cannot then pass 1.
    const logTotal = logP.value > -Math.LN2 ? tested.log : 0;
    logP.value -= logTotal;
    logRatio.value += truth.log - logTotal;
  }
  return tails;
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
