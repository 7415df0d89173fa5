import { sharedArray } from "../runtime/shared-array.ts";
import { asFloats, countBelow, type Floats } from "./vectors.ts";

export interface WeightedValues {
  values: Floats;
  weights: ArrayLike<number>;
}

export interface Classes<Class> {
  signal: Class;
  background: Class;
}

/** For so few, a radix sort would spend all its time on empty digits. */
const FEW_VALUES = 32;
const DIGIT_BITS = 11;
const DIGIT_MASK = 2 ** DIGIT_BITS - 1;

/** Integers and the indices that travel with them. */
interface Keyed {
  keys: Int32Array;
  order: Uint32Array;
}

/** One stable pass of a radix sort. It gives false, and moves nothing, if all the keys share this digit. */
function sortByDigit(from: Keyed, to: Keyed, shift: number): boolean {
  const { keys, order } = from;
  const starts = new Int32Array(DIGIT_MASK + 2);
  for (let index = 0; index < keys.length; index++) starts[((keys[index] >>> shift) & DIGIT_MASK) + 1]++;
  if (starts.includes(keys.length)) return false;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) starts[digit] += starts[digit - 1];
  const { keys: sortedKeys, order: sortedOrder } = to;
  for (let index = 0; index < keys.length; index++) {
    const place = starts[(keys[index] >>> shift) & DIGIT_MASK]++;
    sortedKeys[place] = keys[index];
    sortedOrder[place] = order[index];
  }
  return true;
}

/** One 32-bit word of each float, changed so that the words of a float, read as unsigned, sort as the float does. */
function readKeys(values: Floats, word: number, { keys, order }: Keyed): void {
  const words = values.BYTES_PER_ELEMENT / 4;
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length * words);
  const signBit = word === words - 1 ? 1 << 31 : 0;
  for (let index = 0; index < keys.length; index++) {
    const row = order[index];
    const negative = bits[row * words + words - 1] >> 31;
    keys[index] = Number.isNaN(values[row]) ? -1 : bits[row * words + word] ^ (negative | signBit);
  }
}

/** Gives the sorted indices, and the spare arrays. Each pair of arrays has one buffer, with 8 bytes to spare. */
function radixSort(values: Floats, storage: new (bytes: number) => ArrayBufferLike): [sorted: Keyed, spare: Keyed] {
  const { length } = values;
  const keyed = (): Keyed => {
    const buffer = new storage(8 * (length + 1));
    return { keys: new Int32Array(buffer, 0, length), order: new Uint32Array(buffer, 4 * length, length) };
  };
  let [current, spare] = [keyed(), keyed()];
  for (let index = 0; index < length; index++) current.order[index] = index;
  for (let word = 0; word < values.BYTES_PER_ELEMENT / 4; word++) {
    readKeys(values, word, current);
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (sortByDigit(current, spare, shift)) [current, spare] = [spare, current];
    }
  }
  return [current, spare];
}

/** The indices that put the values in ascending order, with NaN last. Equal values keep their order. */
export function argsort(values: Floats): Uint32Array {
  if (values.length > FEW_VALUES) return radixSort(values, ArrayBuffer)[0].order;
  const sorted = values.toSorted();
  const ranks = values.map((value) => sorted.findIndex((other) => Object.is(other, value)));
  return Uint32Array.from(values.keys()).sort((first, second) => ranks[first] - ranks[second]);
}

/** Ascending values, in shared arrays. */
export interface Ranked {
  values: Floats;
  /** The share of the total weight that lies before each rank, and last of all 1. */
  below: Float64Array;
}

/** The result takes the place of the sort's own arrays, which nearly halves the memory for millions of events. */
export function rank({ values, weights: given }: WeightedValues): Ranked {
  const weights = asFloats(given);
  const [{ keys, order }, spare] = radixSort(values, SharedArrayBuffer);
  const sorted =
    values instanceof Float32Array
      ? new Float32Array(keys.buffer, 0, keys.length)
      : sharedArray(Float64Array, keys.length);
  const below = new Float64Array(spare.keys.buffer).fill(0, 0, 1);
  for (let place = 0, running = 0; place < order.length; place++) {
    sorted[place] = values[order[place]];
    running += weights[order[place]];
    below[place + 1] = running;
  }
  const total = below[order.length];
  for (let place = 1; place <= order.length; place++) below[place] /= total;
  return { values: sorted, below };
}

/**
 * For each of the ascending fractions, the least value at which the running sum of weights reaches that share of
 * the total. Missing values are left out, and with no others the quantiles are NaN.
 */
export function weightedQuantiles({ values, weights }: WeightedValues, fractions: readonly number[]): number[] {
  const order = argsort(values);
  let count = order.length;
  while (count > 0 && Number.isNaN(values[order[count - 1]])) count--;
  if (count === 0) return fractions.map(() => Number.NaN);
  let total = 0;
  for (let place = 0; place < count; place++) total += weights[order[place]];
  let place = 0;
  let running = weights[order[0]];
  return fractions.map((fraction) => {
    while (running < fraction * total && place < count - 1) running += weights[order[++place]];
    return values[order[place]];
  });
}

/** The shares of each class that score at or above a falling threshold, from (0, 0) to (1, 1). */
export interface Roc {
  /** The chance that a signal event outscores a background event, by weight, with a tie counting a half. */
  auc: number;
  /** Its statistical error (DeLong, DeLong and Clarke-Pearson, 1988, with weights). */
  aucError: number;
  /** The widest gap between the two efficiencies: the Kolmogorov-Smirnov distance. */
  distance: number;
  signalEfficiency: number[];
  backgroundEfficiency: number[];
}

/** Where the events of one class fall in the other: the mean share that they outscore, and its variance. */
function placement(own: Ranked, other: Ranked): { mean: number; variance: number; distance: number } {
  const { values, below } = own;
  const { values: rivals, below: rivalsBelow } = other;
  const sums = new Float64Array(5);
  for (let place = 0, lower = 0, upper = 0; place < values.length; place++) {
    const value = values[place];
    while (lower < rivals.length && rivals[lower] < value) lower++;
    upper = Math.max(upper, lower);
    while (upper < rivals.length && rivals[upper] === value) upper++;
    const weight = below[place + 1] - below[place];
    const outscored = (rivalsBelow[lower] + rivalsBelow[upper]) / 2;
    sums[0] += weight * outscored;
    sums[1] += weight * weight;
    sums[2] += weight * weight * outscored;
    sums[3] += (weight * outscored) ** 2;
    const isLastOfTie = place + 1 === values.length || values[place + 1] > value;
    if (isLastOfTie) sums[4] = Math.max(sums[4], Math.abs(below[place + 1] - rivalsBelow[upper]));
  }
  const [mean, squares, firstMoment, secondMoment, distance] = sums;
  return { mean, variance: Math.max(0, secondMoment - 2 * mean * firstMoment + mean * mean * squares), distance };
}

/** The curve has a point whenever an efficiency has grown by this much, or by this share of itself. */
const ROC_STEP = { absolute: 0.01, relative: 0.2 };

function thresholdsOf({ values, below }: Ranked, relativeStep: number): number[] {
  const thresholds = [values[0]];
  for (let place = values.length - 1, next = 0; place > 0; place--) {
    const efficiency = 1 - below[place];
    if (efficiency <= next) continue;
    thresholds.push(values[place]);
    next = efficiency + Math.min(ROC_STEP.absolute, relativeStep * efficiency);
  }
  return thresholds;
}

/** Negative weights can carry the estimate of a probability past 0 or 1, and that bound is then nearer the truth. */
const asProbability = (estimate: number): number => Math.min(Math.max(estimate, 0), 1);

const efficiencyAt = ({ values, below }: Ranked, threshold: number): number =>
  asProbability(1 - below[countBelow(values, threshold)]);

export function rocOfRanked({ signal, background }: Classes<Ranked>): Roc {
  const [ofSignal, ofBackground] = [placement(signal, background), placement(background, signal)];
  const marks = new Set([...thresholdsOf(signal, Infinity), ...thresholdsOf(background, ROC_STEP.relative)]);
  const thresholds = [...marks].sort((first, second) => second - first);
  return {
    auc: asProbability(ofSignal.mean),
    aucError: Math.sqrt(ofSignal.variance + ofBackground.variance),
    distance: Math.max(ofSignal.distance, ofBackground.distance),
    signalEfficiency: [0, ...thresholds.map((threshold) => efficiencyAt(signal, threshold))],
    backgroundEfficiency: [0, ...thresholds.map((threshold) => efficiencyAt(background, threshold))],
  };
}

/** The exact area under the ROC curve, from ranks, and a few hundred of its points. No score may be NaN. */
export const roc = ({ signal, background }: Classes<WeightedValues>): Roc =>
  rocOfRanked({ signal: rank(signal), background: rank(background) });
