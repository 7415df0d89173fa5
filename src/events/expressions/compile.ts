import { InputError } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import { LIMITS } from "../../runtime/limits.ts";
import type { ValueType } from "./builtin.ts";
import { BUILTINS, builtinFor } from "./functions.ts";
import { withFurtherMistakes } from "./mistakes.ts";
import { parseExpression, quoted, type Syntax, tooDeep } from "./syntax.ts";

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

/** What the names in an expression stand for. */
export interface Scope {
  find(name: string): Formula | undefined;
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

function constantFormula(value: number | bigint | string | boolean): Formula {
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

/** A column of the same name comes first. */
const CONSTANTS = new Map<string, number | boolean>([
  ["pi", Math.PI],
  ["inf", Number.POSITIVE_INFINITY],
  ["nan", Number.NaN],
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
]);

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

function lookUp(name: string, scope: Scope): Formula {
  const found = scope.find(name);
  if (found) return found;
  const constant = CONSTANTS.get(name);
  if (constant === undefined) throw scope.unknown(name);
  return constantFormula(constant);
}

function formulaOf(text: string, scope: Scope): Formula {
  // The middle of a chained comparison appears twice.
  const done = new Map<Syntax, Formula>();
  const visit = (syntax: Syntax): Formula => {
    if (syntax.kind === "literal") return constantFormula(syntax.value);
    if (syntax.kind === "name") return lookUp(syntax.name, scope);
    const formula = done.get(syntax) ?? callFormula(syntax.name, syntax.args.map(visit), text);
    done.set(syntax, formula);
    return formula;
  };
  const formula = visit(parseExpression(text));
  scope.check?.(formula);
  return formula;
}

/** Parses an expression and checks its names and types. */
export function compile(text: string, scope: Scope): Formula {
  const errorIn = (other: string, assumed: string[]): InputError | undefined => {
    // A list serves in more places than a single value does.
    const standIn = (name: string): Formula => columnFormula(name, { of: "number", list: true });
    const find: Scope["find"] = (name) => scope.find(name) ?? (assumed.includes(name) ? standIn(name) : undefined);
    try {
      return void formulaOf(other, { find, unknown: (name) => scope.unknown(name) });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error;
    }
  };
  try {
    return formulaOf(text, scope);
  } catch (error) {
    throw error instanceof InputError ? withFurtherMistakes(error, text, errorIn) : error;
  }
}

/** Compiles an expression that must give a number, or a list of numbers, for each event. */
export function compileNumbers(text: string, scope: Scope): Formula {
  const formula = compile(text, scope);
  if (formula.type.of !== "text") return formula;
  const remedy = 'Compare it, as in process == "ttbar", or put `backticks` and not quotes around a name.';
  throw new InputError(`${quoted(text)} gives text, where a number is needed. ${remedy}`);
}

/** Compiles an expression that must give one number for each event. */
export function compileNumber(text: string, scope: Scope): Formula {
  const formula = compileNumbers(text, scope);
  const { of, list } = formula.type;
  if (!list) return formula;
  const remedy = of === "truth" ? "any(…), all(…) or count(…) >= 2" : "x[0], sum(x), max(x) or count(x)";
  throw new InputError(`${quoted(text)} gives a list for each event, where one value is needed. Use ${remedy}.`);
}

export type ColumnFormula = Formula & { kind: "column" };

/** The file's columns that these formulas read, each once. */
export function columnFormulasIn(formulas: readonly Formula[]): ColumnFormula[] {
  const seen = new Set(formulas);
  for (const formula of seen) if (formula.kind === "call") for (const arg of formula.args) seen.add(arg);
  const columns = [...seen].filter((formula) => formula.kind === "column");
  return [...new Map(columns.map((column) => [column.name, column])).values()];
}

export const columnsIn = (formulas: readonly Formula[]): string[] => columnFormulasIn(formulas).map(({ name }) => name);
