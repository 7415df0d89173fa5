import { InputError } from "../../runtime/errors.ts";
import { numbersColumn } from "../build-columns.ts";
import type { Batch, Column, FlatColumn, Numbers } from "../columns.ts";
import { numbersOf, takeRows } from "../rows.ts";
import type { Formula } from "./compile.ts";
import { BUILTINS } from "./functions.ts";
import { isComparison } from "./logic.ts";
import { quoted } from "./syntax.ts";

/** Rows evaluated at a time: few enough that the intermediate arrays stay in the processor's cache. */
export const SLICE_ROWS = 8192;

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
      return builtin.run(isComparison(builtin.name) ? this.#atEqualPrecision(formula.args, args) : args);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`In ${quoted(formula.text)}, ${error.message}`) : error;
    }
  }

  /** As in numpy, a number compared with a single-precision column is rounded like it, so a stored 2.4 is <= 2.4. */
  #atEqualPrecision(formulas: Formula[], args: Column[]): Column[] {
    if (!args.some(isSinglePrecision)) return args;
    return formulas.map((formula, index) =>
      formula.kind === "constant" && typeof formula.value === "number" && !Number.isInteger(formula.value)
        ? repeated(Math.fround(formula.value), this.rows)
        : args[index],
    );
  }
}
