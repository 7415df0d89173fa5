// Objects exist only while an expression is compiled. Each field that is used becomes a formula over plain columns, so
// no other field is read or computed, and a shifted column reaches all that is built from it.
import { callFormula, constantFormula, type Formula } from "../formula.ts";

/** A list of objects for each event, or one object. */
export interface Objects {
  kind: "objects";
  /** The expression that made them, for messages. */
  text: string;
  /** Any formula with one value for each object. */
  shape(): Formula;
  names(): string[];
  /** A field that they hold. The components of a four-vector that follow from those are found by `findField`. */
  own(name: string): Value | undefined;
  /** A quicker way than taking each field through `choose`. */
  select?(choose: Choose): Objects;
  /** For a sum of four-vectors. */
  terms?: Objects[];
  /** For one member of some combinations: the objects that it is drawn from, and its places among them. */
  drawn?: { source: Objects; places: Formula };
}

/** A list of lists: all the inner items of an event, and how many belong to each inner list. */
export interface Nested {
  kind: "nested";
  items: Formula;
  counts: Formula;
}

export type Value = Formula | Objects | Nested;

/** Takes some items of a list, as a mask, an index or a slice does. */
export type Choose = (list: Formula) => Formula;

export const isFormula = (value: Value): value is Formula => value.kind !== "objects" && value.kind !== "nested";

export const shapeOf = (value: Value): Formula =>
  value.kind === "objects" ? value.shape() : value.kind === "nested" ? value.counts : value;

export const isList = (value: Value): boolean => shapeOf(value).type.list;

export type Call = (name: string, ...args: (Formula | number)[]) => Formula;

/** Builds the formulas of one expression. */
export const callsIn =
  (text: string): Call =>
  (name, ...args) =>
    callFormula(
      name,
      args.map((arg) => (typeof arg === "number" ? constantFormula(arg) : arg)),
      text,
    );

/** Each field is built once, since fields build on each other. */
export function makeObjects(parts: Omit<Objects, "kind">): Objects {
  const fields = new Map<string, Value | undefined>();
  let shape: Formula | undefined;
  return {
    ...parts,
    kind: "objects",
    shape: () => (shape ??= parts.shape()),
    own(name) {
      if (!fields.has(name)) fields.set(name, parts.own(name));
      return fields.get(name);
    },
  };
}

/** Objects with just these fields, of which the first gives their shape. */
export const objectsOf = (text: string, fields: Record<string, Value>): Objects =>
  makeObjects({
    text,
    shape: () => shapeOf(Object.values(fields)[0]),
    names: () => Object.keys(fields),
    own: (name) => (Object.hasOwn(fields, name) ? fields[name] : undefined),
  });

/** Some of the items of any kind of list. */
export function selected<Given extends Value>(
  value: Given,
  choose: Choose,
  text: string,
): Given extends Objects ? Objects : Value;
export function selected(value: Value, choose: Choose, text: string): Value {
  if (isFormula(value)) return choose(value);
  if (value.kind === "nested") {
    const call = callsIn(text);
    const counts = choose(value.counts);
    const items = call("inner items", value.items, choose(call("inner starts", value.counts)), counts);
    return counts.type.list ? { kind: "nested", items, counts } : items;
  }
  const own = (name: string): Value | undefined => {
    const field = value.own(name);
    return field && selected(field, choose, text);
  };
  return value.select?.(choose) ?? makeObjects({ text, shape: () => choose(value.shape()), names: value.names, own });
}
