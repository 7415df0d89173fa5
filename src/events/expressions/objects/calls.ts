// The functions and operators that take or give objects.
import { InputError, unknownName } from "../../../runtime/errors.ts";
import { described } from "../builtin.ts";
import { callFormula, type Formula } from "../formula.ts";
import { BUILTINS, COLUMN_FUNCTIONS } from "../functions.ts";
import { quoted } from "../syntax.ts";
import { cartesianOf, combinationsOf, fieldByField, joinedObjects } from "./lists.ts";
import { nestedCall } from "./nested.ts";
import { nearestCombination } from "./shortcuts.ts";
import {
  type Call,
  callsIn,
  isFormula,
  isList,
  type Objects,
  objectsOf,
  selected,
  shapeOf,
  type Value,
} from "./values.ts";
import {
  boosted,
  collinsSoper,
  component,
  componentsOf,
  cosAngle,
  linearIn,
  planeAngle,
  vectorSum,
} from "./vectors.ts";

interface Given {
  text: string;
  call: Call;
  args: Value[];
  /** The arguments of each sort, in order. */
  objects: Objects[];
  numbers: Formula[];
}

interface ObjectForm {
  name: string;
  signature: string;
  description: string;
  /** Matches a letter for each argument: o for objects, n for numbers and l for a list of lists. */
  takes: RegExp;
  make(given: Given): Value;
}

const form = (signature: string, takes: string, description: string, make: ObjectForm["make"]): ObjectForm => ({
  name: described(signature, description).name,
  signature,
  description,
  takes: new RegExp(`^${takes}$`),
  make,
});

/** A function of columns, given these components of each object and then the numbers. */
const ofComponents =
  (name: string, components: string[]): ObjectForm["make"] =>
  ({ call, objects, numbers }) =>
    call(name, ...objects.flatMap((one) => componentsOf(one, components)), ...numbers);

const choosing =
  (name: string): ObjectForm["make"] =>
  ({ text, call, args: [list], numbers }) => {
    // A fault in the index shows now, and not when a field is first used.
    call(name, shapeOf(list), ...numbers);
    return selected(list, (field) => call(name, field, ...numbers), text);
  };

function nearest({ call, objects }: Given): Formula {
  const asLists = (one: Objects): Formula[] =>
    componentsOf(one, ["eta", "phi"]).map((field) => (isList(one) ? field : call("concat", field)));
  const distances = call("min_dr", ...objects.flatMap(asLists));
  return isList(objects[0]) ? distances : call("[]", distances, 0);
}

const scaled = (text: string, source: Objects, scale: (field: Formula) => Formula): Objects =>
  linearIn(text, [source], ([field], name) => (name === "charge" ? field : scale(field)));

function stransverse({ call, objects: [a, b, missing], numbers }: Given): Formula {
  const [pt, phi] = numbers;
  const invisible = missing
    ? componentsOf(missing, ["px", "py"])
    : [call("vector px", pt, phi), call("vector py", pt, phi)];
  const visible = [a, b].flatMap((one) => componentsOf(one, ["mass", "px", "py"]));
  return call("vector mt2", ...visible, ...invisible, numbers[numbers.length - 1]);
}

const vector = (...names: string[]): ObjectForm =>
  form(
    `vector(${names.join(", ")})`,
    `n{${names.length}}`,
    "A vector with these components.",
    ({ text, call, numbers }) => {
      // Each component gets the shape of the others, so that a mass may be one number beside lists.
      const zero = call("*", numbers.find(({ type }) => type.list) ?? numbers[0], 0);
      const fields = numbers.map((field) => (field.type.list === zero.type.list ? field : call("+", field, zero)));
      return objectsOf(text, Object.fromEntries(names.map((name, index) => [name, fields[index]])));
    },
  );

const OPERATORS: ObjectForm[] = [
  form("argmin(list)", "n", "", ({ call, numbers: [list] }) => nearestCombination(call, list) ?? call("argmin", list)),
  ...["[]", "take", "slice", "reverse"].map((name) => form(`${name}(objects, …)`, "[ol]n*", "", choosing(name))),
  form("+(a, b)", "oo", "", ({ text, objects }) => vectorSum(text, objects)),
  form("-(a, b)", "o{1,2}", "", ({ text, call, objects }) => {
    const negative = linearIn(text, objects.slice(-1), ([field]) => call("-", field));
    return objects.length === 1 ? negative : vectorSum(text, [objects[0], negative]);
  }),
  ...[
    ["*", "(on|no)"],
    ["/", "on"],
  ].map(([name, takes]) =>
    form(`${name}(a, b)`, takes, "", ({ text, call, objects, numbers }) =>
      scaled(text, objects[0], (field) => call(name, field, numbers[0])),
    ),
  ),
  ...["count", "len", "num"].map((name) =>
    form(`${name}(objects)`, "o", "", ({ call, objects }) => call("len", objects[0].shape())),
  ),
  form("is_missing(object)", "o", "", ({ call, objects }) => call("is_missing", component(objects[0], "pt"))),
];

const OBJECT_FUNCTIONS: ObjectForm[] = [
  form("combinations(objects, size)", ".n", "Every set of that many, with the fields a, b, c, ….", ({ text, args }) =>
    combinationsOf(text, args[0], args[1]),
  ),
  form(
    "cartesian(objects, others, …)",
    ".*",
    "Every way to take one of each, with the fields a, b, c, ….",
    ({ text, args }) => cartesianOf(text, args),
  ),
  form(
    "concat(objects, others, …)",
    "o+",
    "One collection, whose field `collection` tells the origin, from 0.",
    ({ text, objects }) => joinedObjects(text, objects),
  ),
  vector("pt", "eta", "phi", "mass"),
  vector("pt", "eta", "phi"),
  vector("pt", "phi"),
  form("sum(objects)", "o", "The sum of a list of four-vectors.", ({ text, call, objects }) =>
    linearIn(text, objects, ([field]) => call("sum", field)),
  ),
  form("where(condition, object, other)", "noo", "One object or the other.", ({ text, call, objects, numbers }) =>
    fieldByField(text, objects, (fields) => call("where", numbers[0], ...fields)),
  ),
  form("dr(a, b)", "oo", "The distance ΔR between two objects.", ofComponents("dr", ["eta", "phi"])),
  form("dphi(a, b)", "oo", "The difference of two objects' φ, between -π and π.", ofComponents("dphi", ["phi"])),
  form("mt(a, b)", "oo", "The transverse mass of two objects, taken as massless.", ofComponents("mt", ["pt", "phi"])),
  form("min_dr(objects, others)", "oo", "For each object, ΔR to the nearest of the others, or inf.", nearest),
  form("mt2(a, b, met, met_phi, invisible_mass)", "oonnn", "The stransverse mass of two visible objects.", stransverse),
  form("mt2(a, b, missing, invisible_mass)", "ooon", "The same, with the missing momentum as an object.", stransverse),
  form("boost(object, frame)", "oo", "The object in the rest frame of another.", ({ text, objects: [a, frame] }) =>
    boosted(text, a, frame),
  ),
  form("cos_angle(a, b)", "oo", "The cosine of the angle between two momenta.", ({ text, objects: [a, b] }) =>
    cosAngle(text, a, b),
  ),
  form(
    "cos_helicity(daughter, parent)",
    "oo",
    "The cosine of the decay angle in the parent's rest frame, from the parent's line of flight.",
    ({ text, objects: [daughter, parent] }) => cosAngle(text, boosted(text, daughter, parent), parent),
  ),
  form(
    "cos_collins_soper(lepton, antilepton)",
    "oo",
    "The cosine of the lepton's angle in the Collins–Soper frame, whose axis follows the pair's pz.",
    ({ text, objects: [a, b] }) => collinsSoper(text, a, b),
  ),
  form(
    "plane_angle(a, b, c, d)",
    "oooo",
    "The angle between the decay planes of a, b and of c, d, from 0 to π.",
    ({ text, objects }) => planeAngle(text, objects),
  ),
  form("flatten(lists)", "l", "All the items of a list of lists, as one list.", ({ args: [lists] }) =>
    lists.kind === "nested" ? lists.items : lists,
  ),
];

/** Every form of every function that an expression may call, for completion, hover and the reference. */
export const FUNCTIONS: typeof COLUMN_FUNCTIONS = [
  ...COLUMN_FUNCTIONS,
  ...OBJECT_FUNCTIONS.map(({ name, signature, description }) => ({ name, signature, description })),
];

const FORMS = [...OPERATORS, ...OBJECT_FUNCTIONS];

/** Any function or operator, on any values. */
export function callValue(name: string, args: Value[], text: string): Value {
  const letters = args.map(({ kind }) => (kind === "objects" ? "o" : kind === "nested" ? "l" : "n")).join("");
  const [objects, numbers] = [args.filter((arg) => arg.kind === "objects"), args.filter(isFormula)];
  const found = FORMS.find((one) => one.name === name && one.takes.test(letters));
  if (found) return found.make({ text, call: callsIn(text), args, objects, numbers });
  const nested = args.find((arg) => arg.kind === "nested");
  if (nested) return nestedCall(name, args, nested, text);
  const forms = OBJECT_FUNCTIONS.filter((one) => one.name === name).map(({ signature }) => signature);
  const isPlain = BUILTINS.some((builtin) => builtin.name === name) || name === "[]";
  if (objects.length === 0 && isPlain) return callFormula(name, numbers, text);
  if (!isPlain && forms.length === 0) {
    throw unknownName(`There is no function "${name}".`, name, [...new Set(FUNCTIONS.map((entry) => entry.name))]);
  }
  if (forms.length > 0) throw new InputError(`"${name}" cannot take these arguments. Write ${forms.join(" or ")}.`);
  throw new InputError(
    `"${name}" needs numbers, but ${quoted(objects[0].text)} gives objects. Choose a field, such as .pt.`,
  );
}
