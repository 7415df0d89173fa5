// Four-vectors: their components from whichever ones are stored, their sums, and boosts.
import { InputError, unknownName } from "../../../runtime/errors.ts";
import type { Formula } from "../formula.ts";
import { quoted } from "../syntax.ts";
import {
  type Call,
  callsIn,
  isFormula,
  isList,
  makeObjects,
  type Objects,
  objectsOf,
  selected,
  type Value,
} from "./values.ts";

export const POLAR = ["pt", "eta", "phi"];
export const SPATIAL = ["px", "py", "pz"];
const CARTESIAN = [...SPATIAL, "energy"];
export const COMPONENTS = [...POLAR, "mass", ...CARTESIAN, "p", "rapidity"];

/** A component that the objects do not hold, from those that they do. Objects with no mass and no energy are massless. */
function derived(objects: Objects, name: string): Formula | undefined {
  const call = callsIn(objects.text);
  const number = (value: Value | undefined): Formula | undefined => (value && isFormula(value) ? value : undefined);
  const from =
    (find: (name: string) => Value | undefined) =>
    (names: string[], make: (...fields: Formula[]) => Formula): Formula | undefined => {
      const fields = names.map((one) => number(find(one)));
      return fields.includes(undefined) ? undefined : make(...(fields as Formula[]));
    };
  const [held, found] = [from(objects.own), from((one) => findField(objects, one))];
  switch (name) {
    case "px":
      return held(["pt", "phi"], (pt, phi) => call("vector px", pt, phi));
    case "py":
      return held(["pt", "phi"], (pt, phi) => call("vector py", pt, phi));
    case "pz":
      return held(["pt", "eta"], (pt, eta) => call("vector pz", pt, eta));
    case "pt":
      return held(["px", "py"], (x, y) => call("hypot", x, y));
    case "phi":
      return held(["px", "py"], (x, y) => call("arctan2", y, x));
    case "eta":
      return held(["pz"], (z) => call("arcsinh", call("/", z, component(objects, "pt"))));
    case "p":
      return found(["pt", "pz"], (pt, z) => call("hypot", pt, z));
    case "rapidity":
      return found(["pz", "energy"], (z, energy) => call("arctanh", call("/", z, energy)));
    case "energy":
      return found(["pt", "pz", "mass"], (...fields) => call("vector length", ...fields));
    case "mass":
      if (objects.own("energy")) return found(CARTESIAN, (...fields) => call("vector mass", ...fields));
      return objects.own("eta") || objects.own("pz") ? found(["pt"], (pt) => call("*", pt, 0)) : undefined;
    default:
      return undefined;
  }
}

export const findField = (objects: Objects, name: string): Value | undefined =>
  objects.own(name) ?? derived(objects, name);

export function fieldNamesOf(objects: Objects): string[] {
  const isKnown = (name: string): boolean => {
    try {
      return findField(objects, name) !== undefined;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  return [...new Set([...COMPONENTS, ...objects.names()])].filter(isKnown);
}

export function fieldOf(objects: Objects, name: string): Value {
  const field = findField(objects, name);
  if (field) return field;
  const fault = `There is no field "${name}" in ${quoted(objects.text)}.`;
  if (!(COMPONENTS.includes(name) && findField(objects, "pt"))) throw unknownName(fault, name, fieldNamesOf(objects));
  const remedy = "For a transverse mass write mt(a, b), or give every component with vector(pt, eta, phi, mass).";
  throw new InputError(`${fault} It needs pt, eta and phi of every object. ${remedy}`);
}

export function component(objects: Objects, name: string): Formula {
  const field = fieldOf(objects, name);
  if (isFormula(field)) return field;
  throw new InputError(`The field "${name}" of ${quoted(objects.text)} is not a number.`);
}

export const componentsOf = (objects: Objects, names: string[]): Formula[] =>
  names.map((name) => component(objects, name));

/** Those that add when objects are added. */
const ADDITIVE = [...CARTESIAN, "charge"];

/** Objects whose additive fields are made from those of others. */
export function linearIn(
  text: string,
  sources: Objects[],
  combine: (fields: Formula[], name: string) => Formula,
): Objects {
  const own = (name: string): Formula | undefined =>
    ADDITIVE.includes(name) && sources.every((source) => findField(source, name))
      ? combine(
          sources.map((source) => component(source, name)),
          name,
        )
      : undefined;
  for (const source of sources) component(source, "px");
  return makeObjects({ text, shape: () => own("px") as Formula, names: () => ADDITIVE, own });
}

/** A sum stays a list of its terms, so that choosing one of many sums comes before any of them is computed. */
export function vectorSum(text: string, addends: Objects[]): Objects {
  const call = callsIn(text);
  const terms = addends.flatMap((addend) => addend.terms ?? addend);
  const plain = linearIn(text, terms, (fields) => fields.reduce((total, field) => call("+", total, field)));
  const drawn = terms.flatMap((term) => (term.drawn?.places.type.list ? term.drawn : []));
  const own = (name: string): Value | undefined => {
    if (name !== "mass" || drawn.length < terms.length || terms.length > 3 || !plain.own("energy"))
      return plain.own(name);
    return call("drawn mass", ...drawn.flatMap(({ source, places }) => [...componentsOf(source, CARTESIAN), places]));
  };
  const select: Objects["select"] = (choose) =>
    vectorSum(
      text,
      terms.map((term) => (isList(term) ? selected(term, choose, text) : term)),
    );
  const list = terms.find(isList);
  return makeObjects({ ...plain, own, terms, ...(list && { select, shape: list.shape }) });
}

const dot = (call: Call, a: Formula[], b: Formula[]): Formula =>
  a.map((own, axis) => call("*", own, b[axis])).reduce((total, term) => call("+", total, term));

const cosine = (call: Call, a: Formula[], b: Formula[]): Formula =>
  call("clip", call("/", dot(call, a, b), call("*", call("vector length", ...a), call("vector length", ...b))), -1, 1);

const cross = (call: Call, a: Formula[], b: Formula[]): Formula[] =>
  [1, 2, 0].map((i) => call("-", call("*", a[i], b[(i + 1) % 3]), call("*", a[(i + 1) % 3], b[i])));

/** A pure boost to the frame's rest: E* = (E E_f − p·p_f) / M, and p* = p − p_f (E + E*) / (E_f + M). */
export function boosted(text: string, objects: Objects, frame: Objects): Objects {
  const call = callsIn(text);
  const [p, moving] = [objects, frame].map((one) => componentsOf(one, SPATIAL));
  const [energy, frameEnergy, mass] = [component(objects, "energy"), ...componentsOf(frame, ["energy", "mass"])];
  const atRest = call("/", call("-", call("*", energy, frameEnergy), dot(call, p, moving)), mass);
  const share = call("/", call("+", energy, atRest), call("+", frameEnergy, mass));
  const [px, py, pz] = p.map((own, axis) => call("-", own, call("*", share, moving[axis])));
  return objectsOf(text, { px, py, pz, energy: atRest });
}

export const cosAngle = (text: string, a: Objects, b: Objects): Formula =>
  cosine(callsIn(text), componentsOf(a, SPATIAL), componentsOf(b, SPATIAL));

/** The angle, from 0 to π, between the normals a × b and c × d in the rest frame of all four. */
export function planeAngle(text: string, daughters: Objects[]): Formula {
  const call = callsIn(text);
  const parent = vectorSum(text, daughters);
  const [a, b, c, d] = daughters.map((one) => componentsOf(boosted(text, one, parent), SPATIAL));
  return call("arccos", cosine(call, cross(call, a, b), cross(call, c, d)));
}

/** 2 (p_z,a E_b − p_z,b E_a) / (m √(m² + pT²)) of the pair, with the axis along the pair's p_z, as for two protons. */
export function collinsSoper(text: string, a: Objects, b: Objects): Formula {
  const call = callsIn(text);
  const [mass, pt, pz] = componentsOf(vectorSum(text, [a, b]), ["mass", "pt", "pz"]);
  const product = (one: Objects, other: Objects): Formula =>
    call("*", component(one, "pz"), component(other, "energy"));
  const twice = call("*", call("where", call("<", pz, 0), -2, 2), call("-", product(a, b), product(b, a)));
  return call("/", twice, call("*", mass, call("hypot", mass, pt)));
}
