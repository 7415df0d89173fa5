import { InputError } from "../../runtime/errors.ts";
import { numbersColumn } from "../build-columns.ts";
import type { Batch, Column, FlatColumn, Numbers } from "../columns.ts";
import { numbersOf, rowCount, slicesOf, takeRows } from "../rows.ts";
import { CrowdedSlice } from "./combinatorics.ts";
import { type Formula, partsIn } from "./formula.ts";
import { BUILTINS } from "./functions.ts";
import { isComparison } from "./logic.ts";
import { quoted } from "./syntax.ts";

/** Rows evaluated at a time: few enough that the intermediate arrays stay in the processor's cache. */
export const SLICE_ROWS = 8192;

/** An event has tens of combinations. */
const COMBINING_ROWS = 1024;

export function sliceRowsFor(formulas: readonly Formula[]): number {
  const combines = (part: Formula): boolean => part.kind === "call" && BUILTINS[part.builtin].name.endsWith(" places");
  return partsIn(formulas).some(combines) ? COMBINING_ROWS : SLICE_ROWS;
}

/** Acts on a batch slice by slice. A slice with too many combinations for memory is tried again in halves. */
export function inSlices(batch: Batch, rows: number, act: (slice: Batch) => void): void {
  for (const slice of slicesOf(batch, rows)) {
    try {
      act(slice);
    } catch (error) {
      if (!(error instanceof CrowdedSlice)) throw error;
      inSlices(slice, Math.ceil(slice.rows / 2), act);
    }
  }
}

/** Long arrays of the constants that were used last. No loop writes to its arguments, so they can be shared. */
const FILLED = new Map<number, Float64Array>();
const MOST_FILLED = { constants: 16, length: 2 ** 18 };

function filledWith(value: number, length: number): Float64Array {
  if (length > MOST_FILLED.length || Object.is(value, -0)) return new Float64Array(length).fill(value);
  if (!((FILLED.get(value)?.length ?? -1) >= length)) {
    if (FILLED.size >= MOST_FILLED.constants) FILLED.clear();
    FILLED.set(value, new Float64Array(Math.ceil(1.25 * length)).fill(value));
  }
  return (FILLED.get(value) as Float64Array).subarray(0, length);
}

function repeated(value: number | bigint | string, rows: number): FlatColumn {
  if (typeof value === "string") return { kind: "text", codes: new Int32Array(rows), labels: [value] };
  if (typeof value === "bigint" && value >= -(2n ** 63n) && value < 2n ** 64n) {
    return { kind: "integers", values: (value < 0n ? new BigInt64Array(rows) : new BigUint64Array(rows)).fill(value) };
  }
  return numbersColumn(new Float64Array(rows).fill(Number(value)));
}

function isSinglePrecision(column: Column): boolean {
  const flat = column.kind === "lists" ? column.items : column;
  return flat.kind === "numbers" && flat.values instanceof Float32Array;
}

/** Computes formulas over a batch, or over some of its rows. A part that they share is computed once. */
export class Evaluator {
  readonly rows: number;
  /** The batch's rows that are in view, or undefined for all. */
  readonly chosen: Int32Array | undefined;
  readonly #batch: Batch;
  readonly #known = new Map<string, Column>();

  constructor(batch: Batch, chosen?: Int32Array) {
    this.#batch = batch;
    this.chosen = chosen;
    this.rows = chosen?.length ?? batch.rows;
  }

  column(formula: Formula): Column {
    const column = this.#known.get(formula.key) ?? this.#compute(formula);
    this.#known.set(formula.key, column);
    return column;
  }

  /** For a formula that gives one number for each event. */
  numbers(formula: Formula): Numbers {
    return numbersOf(this.column(formula) as FlatColumn);
  }

  /** The rows in view for which a condition holds. A missing value fails. */
  where(condition: Formula): Evaluator {
    const passes = this.numbers(condition);
    const kept = new Int32Array(this.rows);
    let count = 0;
    for (let row = 0; row < this.rows; row++) if (passes[row]) kept[count++] = this.chosen ? this.chosen[row] : row;
    return count === this.rows ? this : new Evaluator(this.#batch, kept.subarray(0, count));
  }

  #compute(formula: Formula): Column {
    if (formula.kind === "constant") return repeated(formula.value, this.rows);
    if (formula.kind === "column") {
      const whole = this.#batch.columns.get(formula.name) as Column;
      return this.chosen ? takeRows(whole, this.chosen) : whole;
    }
    const builtin = BUILTINS[formula.builtin];
    const args = formula.args.map((arg) => this.column(arg));
    try {
      return builtin.run(builtin.loop ? this.#withConstants(builtin.name, formula.args, args) : args);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`In ${quoted(formula.text)}, ${error.message}`) : error;
    }
  }

  /**
   * Gives constants the shape of a list beside them. As in numpy, a number compared with a single-precision column is
   * rounded like it, so a stored 2.4 is <= 2.4.
   */
  #withConstants(name: string, formulas: Formula[], args: Column[]): Column[] {
    const rounds = isComparison(name) && args.some(isSinglePrecision);
    const list = args.find((column) => column.kind === "lists");
    if (!(rounds || list)) return args;
    return formulas.map((formula, index) => {
      if (formula.kind !== "constant" || typeof formula.value !== "number" || Number.isNaN(formula.value))
        return args[index];
      const value = rounds && !Number.isInteger(formula.value) ? Math.fround(formula.value) : formula.value;
      const items = numbersColumn(filledWith(value, list ? rowCount(list.items) : this.rows));
      return list ? { kind: "lists", offsets: list.offsets, items } : items;
    });
  }
}
