// The columns `Jet_*` or `Jet.*` as one collection, whatever the format calls their components.
import { InputError } from "../../../runtime/errors.ts";
import type { ColumnScope, Formula } from "../formula.ts";
import { callsIn, makeObjects, type Nested, type Objects, objectsOf, type Value } from "./values.ts";
import { component, POLAR, SPATIAL } from "./vectors.ts";

/** In lower case. Those with an f are the members of ROOT's vectors, and `met` is Delphes' missing momentum. */
const SPELLINGS: Record<string, string[]> = {
  pt: ["pt", "fpt", "met"],
  eta: ["eta", "feta"],
  phi: ["phi", "fphi"],
  mass: ["mass", "m", "fm"],
  px: ["px"],
  py: ["py"],
  pz: ["pz"],
  energy: ["energy", "e", "fe", "ft"],
};
/** Beside a momentum these are a position, or a transverse energy. */
const WITHOUT_MOMENTUM: Record<string, string[]> = { px: ["x", "fx"], py: ["y", "fy"], pz: ["z", "fz"], pt: ["et"] };
const VECTOR_MEMBER = /^(p4\.)?(fcoordinates\.)?/;

interface Member {
  /** Its fault counts only if it is used. */
  formula: Formula | InputError;
  /** As the files hold it, if it has been shifted or defined again. */
  stored?: Formula;
}

type Members = Map<string, Member>;

function formulaOf({ formula }: Member): Formula {
  if (formula instanceof InputError) throw formula;
  return formula;
}

/** The members under a prefix. A dot is the stronger sign: Delphes has `Jet_size` beside `Jet.PT`. */
function under<Item>(prefix: string, all: Iterable<[string, Item]>): [string, Item][] {
  const near = [...all].filter(([name]) => name.startsWith(prefix));
  const after = (mark: string): [string, Item][] =>
    near.flatMap(([name, item]) => (name[prefix.length] === mark ? [[name.slice(prefix.length + 1), item]] : []));
  const dotted = after(".");
  return dotted.length > 0 ? [...after("_").filter(([name]) => name !== "size"), ...dotted] : after("_");
}

function vectorMembersOf(members: Members): Members {
  const byLowerCase = new Map(
    [...members].reverse().map(([name, member]) => [name.toLowerCase().replace(VECTOR_MEMBER, ""), member]),
  );
  const spelt = (spellings: Record<string, string[]>): [string, Member][] =>
    Object.entries(spellings).flatMap(([name, words]) => {
      const member = members.get(name) ?? words.map((word) => byLowerCase.get(word)).find((found) => found);
      return member ? [[name, member]] : [];
    });
  const found = new Map(spelt(SPELLINGS));
  if (found.has("pt") || found.has("px")) return found;
  const others = spelt(WITHOUT_MOMENTUM).filter(([name]) => name !== "pt" || !found.has("eta"));
  return new Map([...found, ...others]);
}

/**
 * A file may hold more components than a four-vector has. Once some are shifted or defined again, the others no longer
 * agree with them, and must follow from them. The mass then stays as it was, unless the energy was changed too.
 */
function consistent(text: string, all: Members): Map<string, () => Formula> {
  const changed = (names: string[]): boolean => names.some((name) => all.get(name)?.stored);
  const fields = new Map([...all].map(([name, member]) => [name, () => formulaOf(member)]));
  const drop = (names: string[]): void => {
    for (const name of names) fields.delete(name);
  };
  if (changed(POLAR) && !changed(SPATIAL) && all.has("pt") && all.has("phi"))
    drop(all.has("eta") ? SPATIAL : ["px", "py"]);
  if (changed(SPATIAL) && !changed(POLAR) && all.has("px") && all.has("py"))
    drop(all.has("pz") ? POLAR : ["pt", "phi"]);
  if (all.has("energy") && !changed(["energy"]) && changed([...POLAR, ...SPATIAL, "mass"])) {
    const asStored = (): Objects =>
      objectsOf(text, Object.fromEntries([...all].map(([name, member]) => [name, member.stored ?? formulaOf(member)])));
    if (!all.has("mass")) fields.set("mass", () => component(asStored(), "mass"));
    drop(["energy"]);
  }
  return fields;
}

function collectionOf(text: string, given: Members): Objects | Nested | undefined {
  const [items, counts] = [given.get("items"), given.get("counts")];
  if (given.size === 2 && items && counts)
    return { kind: "nested", items: formulaOf(items), counts: formulaOf(counts) };
  const readable = (members: Members): Formula[] =>
    [...members].flatMap(([name, { formula }]) =>
      formula instanceof InputError || name.endsWith(".items") ? [] : formula,
    );
  const all = readable(given);
  const shape = readable(vectorMembersOf(given))[0] ?? all.find(({ type }) => type.list) ?? all[0];
  if (!shape) return undefined;
  // A count such as `jet_n` stands beside the lists, and is no field of theirs.
  const members: Members = new Map(
    [...given].filter(([, { formula }]) => formula instanceof InputError || formula.type.list === shape.type.list),
  );
  const vector = consistent(text, vectorMembersOf(members));
  const own = (name: string): Value | undefined => {
    if (Object.hasOwn(SPELLINGS, name)) return vector.get(name)?.();
    const member = members.get(name) ?? [...members].find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1];
    if (member) return formulaOf(member);
    if (name === "index" && shape.type.list) return callsIn(text)("list positions", shape);
    const inner = [...members].filter(([other]) => other.startsWith(`${name}.`));
    return collectionOf(`${text}.${name}`, new Map(under(name, inner)));
  };
  const names = (): string[] => [...new Set([...members.keys()].map((name) => name.split(".")[0])), "index"];
  return makeObjects({ text, shape: () => shape, names, own });
}

/** The columns are looked up at once, since a later definition may give one of their names another meaning. */
export function storedCollection(prefix: string, scope: ColumnScope): Objects | Nested | undefined {
  const memberOf = (column: string): Member => {
    try {
      const formula = scope.find(column) as Formula;
      const stored = scope.stored?.(column);
      return { formula, stored: stored?.key === formula.key ? undefined : stored };
    } catch (error) {
      if (error instanceof InputError) return { formula: error };
      throw error;
    }
  };
  const columns = under(
    prefix,
    (scope.names?.() ?? []).map((name) => [name, name]),
  );
  return collectionOf(prefix, new Map(columns.map(([name, column]) => [name, memberOf(column)])));
}
