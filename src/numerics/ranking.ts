import { sum } from "./vectors.ts";

type Floats = Float32Array | Float64Array;

export interface WeightedValues {
  values: Floats;
  weights: ArrayLike<number>;
}

export interface Classes<Class> {
  signal: Class;
  background: Class;
}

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

/** The indices that put the values in ascending order, with NaN last. Equal values keep their order. */
export function argsort(values: Floats): Uint32Array {
  const keyed = (): Keyed => ({ keys: new Int32Array(values.length), order: new Uint32Array(values.length) });
  let [current, spare] = [keyed(), keyed()];
  for (let index = 0; index < values.length; index++) current.order[index] = index;
  for (let word = 0; word < values.BYTES_PER_ELEMENT / 4; word++) {
    readKeys(values, word, current);
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (sortByDigit(current, spare, shift)) [current, spare] = [spare, current];
    }
  }
  return current.order;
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
  for (let rank = 0; rank < count; rank++) total += weights[order[rank]];
  let rank = 0;
  let running = weights[order[0]];
  return fractions.map((fraction) => {
    while (running < fraction * total && rank < count - 1) running += weights[order[++rank]];
    return values[order[rank]];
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

/** Walks down one class from its highest score, and gathers the moments of where its events rank in the other. */
class Descent {
  efficiency = 0;
  readonly #values: Floats;
  readonly #weights: ArrayLike<number>;
  readonly #order: Uint32Array;
  readonly #total: number;
  #rank: number;
  #tiedSquares = 0;
  readonly #moments = new Float64Array(3);

  constructor({ values, weights }: WeightedValues) {
    this.#values = values;
    this.#weights = weights;
    this.#order = argsort(values);
    this.#total = sum(weights);
    this.#rank = values.length - 1;
  }

  get done(): boolean {
    return this.#rank < 0;
  }

  get next(): number {
    return this.done ? -Infinity : this.#values[this.#order[this.#rank]];
  }

  /** Passes the events that are not below the threshold, and gives their share of the class. */
  pass(threshold: number): number {
    let share = 0;
    this.#tiedSquares = 0;
    while (!this.done && !(this.next < threshold)) {
      const weight = this.#weights[this.#order[this.#rank--]] / this.#total;
      share += weight;
      this.#tiedSquares += weight * weight;
    }
    this.efficiency += share;
    return share;
  }

  /** Records the share of the other class that the events just passed are on the right side of. */
  place(placement: number): void {
    this.#moments[0] += this.#tiedSquares;
    this.#moments[1] += this.#tiedSquares * placement;
    this.#moments[2] += this.#tiedSquares * placement * placement;
  }

  variance(auc: number): number {
    return Math.max(0, this.#moments[2] - 2 * auc * this.#moments[1] + auc * auc * this.#moments[0]);
  }
}

/** A point of the curve is kept when an efficiency has moved by this much, or the background's by this share. */
const ROC_STEP = { absolute: 0.01, relative: 0.2 };

/** The exact area under the ROC curve, from ranks, and a few hundred of its points. No score may be NaN. */
export function roc(classes: Classes<WeightedValues>): Roc {
  const [signal, background] = [new Descent(classes.signal), new Descent(classes.background)];
  const [signalEfficiency, backgroundEfficiency] = [[0], [0]];
  let [auc, distance, keptSignal, keptBackground] = [0, 0, 0, 0];
  while (!(signal.done && background.done)) {
    const threshold = Math.max(signal.next, background.next);
    const signalShare = signal.pass(threshold);
    const backgroundShare = background.pass(threshold);
    const signalAbove = signal.efficiency - signalShare / 2;
    auc += backgroundShare * signalAbove;
    background.place(signalAbove);
    signal.place(1 - background.efficiency + backgroundShare / 2);
    distance = Math.max(distance, Math.abs(signal.efficiency - background.efficiency));

    const backgroundStep = Math.min(ROC_STEP.absolute, ROC_STEP.relative * Math.abs(keptBackground) + 1e-9);
    const moved =
      Math.abs(signal.efficiency - keptSignal) > ROC_STEP.absolute ||
      Math.abs(background.efficiency - keptBackground) > backgroundStep;
    if (!moved && !(signal.done && background.done)) continue;
    [keptSignal, keptBackground] = [signal.efficiency, background.efficiency];
    signalEfficiency.push(keptSignal);
    backgroundEfficiency.push(keptBackground);
  }
  const aucError = Math.sqrt(signal.variance(auc) + background.variance(auc));
  return { auc, aucError, distance, signalEfficiency, backgroundEfficiency };
}
