import { InputError } from "../../runtime/errors.ts";
import { type ColumnScope, columnFormula, constantFormula, type Formula } from "./formula.ts";
import { withFurtherMistakes } from "./mistakes.ts";
import { callValue } from "./objects/calls.ts";
import { storedCollection } from "./objects/collections.ts";
import { isFormula, type Nested, type Objects, type Value } from "./objects/values.ts";
import { fieldNamesOf, fieldOf, findField } from "./objects/vectors.ts";
import { parseExpression, quoted, type Syntax } from "./syntax.ts";

/** What the names in an expression stand for. */
export interface Scope extends ColumnScope {
  /** Objects that were defined under this name. They hide a collection of the files. */
  objects?(name: string): Objects | Nested | undefined;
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

function fieldIn(value: Value, name: string): Value {
  if (value.kind === "objects") return fieldOf(value, name);
  throw new InputError(`".${name}" follows a value that has no fields. Only objects have, such as Jet[0].`);
}

/** A dotted name is a field of defined objects, else a column, and else a field of a collection in the files. */
function lookUp(name: string, scope: Scope): Value {
  const [head, ...fields] = name.split(".");
  const defined = scope.objects?.(head);
  if (defined) return fields.reduce(fieldIn, defined);
  const constant = CONSTANTS.get(name);
  const found = scope.find(name) ?? (constant === undefined ? undefined : constantFormula(constant));
  if (found) return found;
  let value: Value | undefined = storedCollection(head, scope);
  for (const field of fields) value = value?.kind === "objects" ? findField(value, field) : undefined;
  value ??= storedCollection(name, scope);
  if (!value) throw scope.unknown(name);
  return value;
}

function compiled(text: string, scope: Scope): Value {
  // The middle of a chained comparison appears twice.
  const done = new Map<Syntax, Value>();
  const visit = (syntax: Syntax): Value => {
    if (syntax.kind === "literal") return constantFormula(syntax.value);
    if (syntax.kind === "name") return lookUp(syntax.name, scope);
    if (syntax.kind === "field") return fieldIn(visit(syntax.of), syntax.name);
    const { name, args } = syntax;
    const value = done.get(syntax) ?? callValue(name, args.map(visit), text);
    done.set(syntax, value);
    return value;
  };
  const value = visit(parseExpression(text));
  if (isFormula(value)) scope.check?.(value);
  return value;
}

/** Parses an expression and checks its names and types. It may give objects. */
export function compileValue(text: string, scope: Scope): Value {
  const errorIn = (other: string, assumed: string[]): InputError | undefined => {
    // A list serves in more places than a single value does.
    const standIn = (name: string): Formula => columnFormula(name, { of: "number", list: true });
    const find: Scope["find"] = (name) => scope.find(name) ?? (assumed.includes(name) ? standIn(name) : undefined);
    try {
      return void compiled(other, { ...scope, find, check: undefined });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error;
    }
  };
  try {
    return compiled(text, scope);
  } catch (error) {
    throw error instanceof InputError ? withFurtherMistakes(error, text, errorIn) : error;
  }
}

const MOST_FIELDS_NAMED = 6;

/** Compiles an expression that must give a column. */
export function compile(text: string, scope: Scope): Formula {
  const value = compileValue(text, scope);
  if (isFormula(value)) return value;
  if (value.kind === "nested") {
    throw new InputError(`${quoted(text)} gives a list of lists. Use x[0], flatten(x), or sum(x) for each inner list.`);
  }
  const fields = fieldNamesOf(value)
    .slice(0, MOST_FIELDS_NAMED)
    .map((name) => `.${name}`);
  throw new InputError(
    `${quoted(text)} gives objects, where numbers are needed. Add a field, such as ${fields.join(", ")}.`,
  );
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
