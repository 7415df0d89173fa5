// New lists of objects from old ones: joined, or in combinations.
import { InputError } from "../../../runtime/errors.ts";
import type { Formula } from "../formula.ts";
import { quoted } from "../syntax.ts";
import { directPlaces } from "./shortcuts.ts";
import {
  callsIn,
  isFormula,
  isList,
  makeObjects,
  type Objects,
  objectsOf,
  selected,
  shapeOf,
  type Value,
} from "./values.ts";
import { findField } from "./vectors.ts";

/** Objects each of whose fields is made from the same field of several others. */
export function fieldByField(text: string, sources: Objects[], combine: (fields: Formula[]) => Formula): Objects {
  const own = (name: string): Value | undefined => {
    const fields = sources.map((source) => findField(source, name));
    const lacking = sources.find((_, index) => !fields[index]);
    if (fields.every((field) => !field)) return undefined;
    if (lacking) {
      const remedy = "Use that field before the objects are joined, or define it for all of them.";
      throw new InputError(
        `In ${quoted(text)}, the objects ${quoted(lacking.text)} have no field "${name}". ${remedy}`,
      );
    }
    const all = fields as Value[];
    if (all.every(isFormula)) return combine(all);
    if (all.every((field) => field.kind === "objects")) return fieldByField(text, all, combine);
    throw new InputError(`In ${quoted(text)}, the field "${name}" holds lists. Reduce it first, as by sum or count.`);
  };
  const shape = (): Formula => combine(sources.map((source) => callsIn(text)("is_missing", source.shape())));
  return makeObjects({ text, shape, names: sources[0].names, own });
}

/** `collection` tells which of the joined lists an object came from, and `index` its place in the new one. */
export function joinedObjects(text: string, sources: Objects[]): Objects {
  const call = callsIn(text);
  const joined = fieldByField(text, sources, (fields) => call("concat", ...fields));
  const own = (name: string): Value | undefined => {
    if (name === "index") return call("list positions", joined.shape());
    if (name !== "collection") return joined.own(name);
    return call(
      "concat",
      ...sources.map((source, at) => call("+", call("*", call("is_missing", source.shape()), 0), at)),
    );
  };
  return makeObjects({ ...joined, names: () => [...joined.names(), "collection", "index"], own });
}

/** An object is in many combinations, so its fields are computed for the source, once, and only looked up here. */
function drawnFrom(text: string, source: Value, places: Formula): Value {
  const look = (field: Formula): Formula => callsIn(text)("drawn items", field, shapeOf(source), places);
  if (source.kind !== "objects") return selected(source, look, text);
  return makeObjects({
    text: source.text,
    shape: () => places,
    names: source.names,
    own(name) {
      const field = findField(source, name);
      return field && drawnFrom(text, field, places);
    },
    select: (choose) => drawnFrom(text, source, directPlaces(callsIn(text), choose(places))) as Objects,
    drawn: { source, places },
  });
}

const MEMBERS = ["a", "b", "c", "d", "e", "f"];

function tupleOf(text: string, sources: Value[], placesOf: (member: number) => Formula): Objects {
  if (!sources.every(isList))
    throw new InputError(`In ${quoted(text)}, a single value is given where a list is needed.`);
  const members = sources.map((source, member) => [MEMBERS[member], drawnFrom(text, source, placesOf(member))]);
  return objectsOf(text, Object.fromEntries(members));
}

function requireSize(size: unknown, usage: string): number {
  if (Number.isInteger(size) && Number(size) >= 2 && Number(size) <= MEMBERS.length) return Number(size);
  throw new InputError(`A combination has from 2 to ${MEMBERS.length} members, as in ${usage}.`);
}

export function combinationsOf(text: string, source: Value, written: Value): Objects {
  const size = requireSize(written.kind === "constant" && written.value, "combinations(jets, 3)");
  return tupleOf(text, Array(size).fill(source), (member) =>
    callsIn(text)("combination places", member, size, shapeOf(source)),
  );
}

export function cartesianOf(text: string, sources: Value[]): Objects {
  requireSize(sources.length, "cartesian(electrons, muons)");
  return tupleOf(text, sources, (member) => callsIn(text)("cartesian places", member, ...sources.map(shapeOf)));
}
