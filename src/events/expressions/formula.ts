import type { InputError } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import { LIMITS } from "../../runtime/limits.ts";
import type { ValueType } from "./builtin.ts";
import { BUILTINS, builtinFor } from "./functions.ts";
import { tooDeep } from "./syntax.ts";

/** A checked expression over a file's own columns, as plain data that can be sent to another thread. */
export type Formula = {
  /** Equal for formulas that compute the same thing in the same way. */
  key: string;
  type: ValueType;
  depth: number;
} /** `single` tells that the file holds the column in single precision. */ & (
  | { kind: "column"; name: string; single: boolean }
  | { kind: "constant"; value: number | bigint | string }
  /** `text` is the expression that the call is part of, for messages. */
  | { kind: "call"; builtin: number; args: Formula[]; text: string }
);

/** What the names of columns stand for. */
export interface ColumnScope {
  find(name: string): Formula | undefined;
  /** All the names that `find` knows, among which collections are sought. */
  names?(): string[];
  /** A column as the files hold it, before any definition or shift. */
  stored?(name: string): Formula | undefined;
  /** The error for a name that is not found. */
  unknown(name: string): InputError;
  /** Throws an InputError if a whole expression cannot be used, although each of its names is known. */
  check?(formula: Formula): void;
}

export const columnFormula = (name: string, type: ValueType, single = false): Formula => ({
  kind: "column",
  key: keyOf("column", name, type),
  type,
  depth: 0,
  name,
  single,
});

export function constantFormula(value: number | bigint | string | boolean): Formula {
  const of = typeof value === "string" ? "text" : typeof value === "boolean" ? "truth" : "number";
  const key = keyOf("constant", typeof value, String(value));
  return {
    kind: "constant",
    key,
    type: { of, list: false },
    depth: 0,
    value: of === "truth" ? Number(value) : (value as number),
  };
}

export function callFormula(name: string, args: Formula[], text: string): Formula {
  const types = args.map((arg) => arg.type);
  const builtin = builtinFor(name, types);
  const type = builtin.type(types);
  const [first] = args;
  if (name === "-" && args.length === 1 && first.kind === "constant") return constantFormula(-(first.value as number));
  const depth = 1 + args.reduce((deepest, arg) => Math.max(deepest, arg.depth), 0);
  if (depth > LIMITS.expressionDepth) throw tooDeep();
  const key = keyOf(
    builtin.name,
    args.map((arg) => arg.key),
  );
  return { kind: "call", key, type, depth, builtin: BUILTINS.indexOf(builtin), args, text };
}

export type ColumnFormula = Formula & { kind: "column" };

/** These formulas and all that they are made of. */
export function partsIn(formulas: readonly Formula[]): Formula[] {
  const seen = new Set(formulas);
  for (const formula of seen) if (formula.kind === "call") for (const arg of formula.args) seen.add(arg);
  return [...seen];
}

/** The file's columns that these formulas read, each once. */
export function columnFormulasIn(formulas: readonly Formula[]): ColumnFormula[] {
  const columns = partsIn(formulas).filter((formula) => formula.kind === "column");
  return [...new Map(columns.map((column) => [column.name, column])).values()];
}

export const columnsIn = (formulas: readonly Formula[]): string[] => columnFormulasIn(formulas).map(({ name }) => name);
