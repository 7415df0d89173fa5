// The efficient score is sought as a weighted sum of functions of an event: each basis function times the background's
// share of the event's density, then times the signal's share, and last that share alone, which is the plain score.
// The sums of those functions over the events are all that is needed to find the weights, for any yields and rates.
import { type Basis, basesOf, trainedOn } from "../../learning/basis/basis.ts";
import { indicesBetween } from "../../learning/indices.ts";
import type { NetworkModel } from "../../learning/network/network-train.task.ts";
import { OuterProducts } from "../../numerics/outer-products.ts";
import { sum } from "../../numerics/vectors.ts";
import { inTurn } from "../templates/views.ts";
import type { ThinnedEvents, ThinnedProcess, ThinnedView } from "./thinning.ts";

/** The functions of one fold, which are summed over the events of the others. */
export interface Functions {
  model: NetworkModel;
  /** The signal's total over the background's. */
  odds: number;
  /** How many of the basis functions the signal's share multiplies: all, only the constant or, in a mixture, none. */
  signalSize: number;
}

/** Of one class, in one fold, for a total of 1. */
export interface ClassMoments {
  /** The lower triangle of the sums of the functions' products, by rows. */
  products: Float64Array;
  /** (Σw)²/Σw². */
  effectiveEvents: number;
  processes: {
    name: string;
    nominal: Float64Array;
    /** For 1σ of each parameter. */
    variations: { name: string; change: Float64Array }[];
  }[];
}

/** The events that a fold trains on, with their basis functions and the signal's share of their density. */
interface Design {
  rows: Uint32Array;
  values: Float32Array;
  shares: Float64Array;
}

/** Adds the first columns of each row of a table, times its weight. Four rows in one sweep are twice as fast as one. */
function addRows(sums: Float64Array, table: Float32Array, weights: Float64Array): void {
  const stride = (table.length / weights.length) | 0;
  let row = 0;
  for (; row + 3 < weights.length; row += 4) {
    const a = weights[row];
    const b = weights[row + 1];
    const c = weights[row + 2];
    const d = weights[row + 3];
    for (let k = 0, at = row * stride; k < sums.length; k++, at++)
      sums[k] += a * table[at] + b * table[at + stride] + (c * table[at + 2 * stride] + d * table[at + 3 * stride]);
  }
  for (; row < weights.length; row++)
    for (let k = 0; k < sums.length; k++) sums[k] += weights[row] * table[row * stride + k];
}

class FoldSums {
  readonly #basis: Basis;
  readonly #functions: Functions;
  readonly #fold: number;
  readonly #size: number;
  /** Makes up for the events that are held out. */
  readonly #scale: number;
  readonly #designs = new WeakMap<ThinnedEvents, Design>();

  constructor(basis: Basis, functions: Functions, fold: number, foldCount: number) {
    this.#basis = basis;
    this.#functions = functions;
    this.#fold = foldCount > 1 ? fold : -1;
    this.#size = basis.size + functions.signalSize + 1;
    this.#scale = foldCount > 1 ? foldCount / (foldCount - 1) : 1;
  }

  #designOf(events: ThinnedEvents): Design {
    const known = this.#designs.get(events);
    if (known) return known;
    const { features, logits, folds } = events;
    const rows = trainedOn(indicesBetween(0, folds.length), folds, this.#fold);
    const shares = new Float64Array(rows.length);
    const { odds } = this.#functions;
    if (logits && odds > 0)
      for (let at = 0; at < rows.length; at++) shares[at] = odds / (odds + Math.exp(-logits[rows[at]]));
    const design = { rows, values: this.#basis.rows(features, rows), shares };
    this.#designs.set(events, design);
    return design;
  }

  /** Writes the functions of one event. */
  #write(functions: Float64Array, { values, shares }: Design, at: number): void {
    const { size } = this.#basis;
    const { signalSize } = this.#functions;
    const start = at * size;
    const share = shares[at];
    for (let k = 0; k < size; k++) functions[k] = (1 - share) * values[start + k];
    for (let k = 0; k < signalSize; k++) functions[size + k] = share * values[start + k];
    functions[size + signalSize] = share;
  }

  sums({ events, weights }: ThinnedView): Float64Array {
    const design = this.#designOf(events);
    const { ratios = [] } = events;
    const sums = new Float64Array(this.#size + ratios.length);
    for (const [k, own] of ratios.entries())
      for (const row of design.rows) sums[this.#size + k] += this.#scale * weights[row] * own[row];
    const { rows, values, shares } = design;
    const { size } = this.#basis;
    const { signalSize } = this.#functions;
    const [ofBackground, ofSignal] = [new Float64Array(rows.length), new Float64Array(rows.length)];
    for (let at = 0; at < rows.length; at++) {
      const weight = this.#scale * weights[rows[at]];
      ofSignal[at] = weight * shares[at];
      ofBackground[at] = weight - ofSignal[at];
    }
    addRows(sums.subarray(0, size), values, ofBackground);
    addRows(sums.subarray(size, size + signalSize), values, ofSignal);
    sums[size + signalSize] = sum(ofSignal);
    return sums;
  }

  /** Scales some sums to the total of others. The two classes' shares add up to 1, so their sums give the total. */
  withTotalOf(nominal: Float64Array, sums: Float64Array): Float64Array {
    const totalOf = (own: Float64Array): number => own[0] + own[this.#size - 1];
    const factor = totalOf(nominal) / totalOf(sums);
    return Number.isFinite(factor) ? sums.map((value) => value * factor) : nominal;
  }

  /** Negative weights count by their size, which keeps the matrix positive, and is as much as they add to the noise. */
  products(views: ThinnedView[]): Pick<ClassMoments, "products" | "effectiveEvents"> {
    const [products, values] = [new Float64Array(this.#size ** 2), new Float64Array(this.#size)];
    const outer = new OuterProducts(this.#size);
    let [total, sizes, squares] = [0, 0, 0];
    for (const { events, weights } of views) {
      const design = this.#designOf(events);
      for (let at = 0; at < design.rows.length; at++) {
        const weight = this.#scale * weights[design.rows[at]];
        if (weight === 0) continue;
        this.#write(values, design, at);
        outer.add(products, Math.abs(weight), values);
        total += weight;
        sizes += Math.abs(weight);
        squares += weight * weight;
      }
    }
    outer.flush(products);
    if (total <= 0) return { products: products.fill(0), effectiveEvents: 0 };
    return { products: products.map((value) => (value * total) / sizes), effectiveEvents: total ** 2 / squares };
  }
}

/** The moments of a class in each fold. With the functions of a single fold, no event is held out. */
export async function classMoments(processes: ThinnedProcess[], functions: Functions[]): Promise<ClassMoments[]> {
  const bases = basesOf(functions.map(({ model }) => model));
  const folds = bases.map((basis, fold) => new FoldSums(basis, functions[fold], fold, bases.length));
  const sumsOf = (view: ThinnedView): Float64Array[] => folds.map((fold) => fold.sums(view));
  const summed = await inTurn(processes, async (process) => {
    const nominal = sumsOf(process.nominal);
    const variations = await inTurn(process.variations, async ({ name, shapeOnly, ends }) => {
      const { up, down } = await ends();
      const endOf = (view: ThinnedView): Float64Array[] =>
        sumsOf(view).map((sums, fold) => (shapeOnly ? folds[fold].withTotalOf(nominal[fold], sums) : sums));
      const [lows, span] = down ? [endOf(down), 2] : [nominal, 1];
      return {
        name,
        changes: endOf(up).map((high, fold) => high.map((value, at) => (value - lows[fold][at]) / span)),
      };
    });
    return { name: process.name, nominal, variations };
  });
  return folds.map((own, fold) => ({
    ...own.products(processes.map(({ nominal }) => nominal)),
    processes: summed.map(({ name, nominal, variations }) => ({
      name,
      nominal: nominal[fold],
      variations: variations.map(({ name, changes }) => ({ name, change: changes[fold] })),
    })),
  }));
}
