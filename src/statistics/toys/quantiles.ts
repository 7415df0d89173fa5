// Quantiles of a statistic over weighted outcomes. A limit needs them at a dozen values of μ, and sorting 50,000
// outcomes each time would cost more than fitting them. So a histogram finds the bins that hold the quantiles, and
// only the outcomes in those are sorted.
import { argsort } from "../../numerics/sorting.ts";
import { countBelow } from "../../numerics/vectors.ts";

/** The bins are the leading bits of a statistic: 2⁹ to an octave, over the 16 octaves below the largest finite one. */
const DROPPED_BITS = 11;
const BINS = 2 ** 13;
/** The place of an f64's leading word, on the little-endian machines that WebAssembly needs. */
const HIGH = 1;
const INFINITY_WORD = 0x7ff00000;

/** Bin 0 is for the largest values. One more than `BINS` holds the zeros, and another the failed fits. */
const [ZEROS, FAILED] = [BINS, BINS + 1];
const totals = new Float64Array(BINS + 2);
const isWanted = new Uint8Array(BINS + 2);
let binOf = new Uint16Array();

function fillHistogram(statistics: Float64Array, weights: Float64Array): void {
  const words = new Int32Array(statistics.buffer, statistics.byteOffset, 2 * statistics.length);
  if (binOf.length < statistics.length) binOf = new Uint16Array(statistics.length);
  const bins = binOf;
  let top = 0;
  for (let at = HIGH; at < words.length; at += 2) if (words[at] > top && words[at] < INFINITY_WORD) top = words[at];
  totals.fill(0);
  for (let outcome = 0; outcome < statistics.length; outcome++) {
    const value = statistics[outcome];
    const below = (top - words[2 * outcome + HIGH]) >> DROPPED_BITS;
    // Zeros come at random, and arithmetic is quicker than a branch that cannot be predicted.
    const place = Math.max(0, Math.min(BINS - 1, below));
    const bin = Number.isNaN(value) ? FAILED : place + ((ZEROS - place) & -Number(value === 0));
    bins[outcome] = bin;
    totals[bin] += weights[outcome];
  }
}

/**
 * The values of the statistic at which the sum of the weights, from the largest value down, reaches each target.
 * `targetsOf` is given the sum of all. A statistic is not negative, and NaN is left out.
 */
export function upperQuantiles(
  statistics: Float64Array,
  weights: Float64Array,
  targetsOf: (total: number) => number[],
): number[] {
  fillHistogram(statistics, weights);
  for (let bin = 1; bin <= ZEROS; bin++) totals[bin] += totals[bin - 1];
  const cumulative = totals.subarray(0, ZEROS + 1);
  const total = totals[ZEROS];
  const targets = targetsOf(total).map((target) => Math.max(Number.MIN_VALUE, Math.min(total, target)));
  const targetBins = targets.map((target) => countBelow(cumulative, target));
  isWanted.fill(0);
  for (const bin of targetBins) isWanted[bin] = Number(bin < ZEROS);

  const bins = binOf;
  const members: number[] = [];
  for (let outcome = 0; outcome < statistics.length; outcome++) if (isWanted[bins[outcome]]) members.push(outcome);
  const values = new Float32Array(members.length);
  for (let at = 0; at < values.length; at++) values[at] = statistics[members[at]];
  const order = argsort(values);
  return targets.map((target, index) => {
    const bin = targetBins[index];
    let reached = bin > 0 ? totals[bin - 1] : 0;
    let quantile = 0;
    for (let rank = order.length - 1; rank >= 0 && bin < ZEROS && reached < target; rank--) {
      const outcome = members[order[rank]];
      if (bins[outcome] !== bin) continue;
      reached += weights[outcome];
      quantile = statistics[outcome];
    }
    return quantile;
  });
}
