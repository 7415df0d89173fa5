import { createHash } from "node:crypto";
import { type CodeLayer, ENGINE } from "./engine.ts";
import { keyOf } from "./hash.ts";
import type { Cache, Work } from "./work.ts";

/** A name that starts with the folder of src/ in which it is written, such as "learning/classifier". */
export type LayerName = `${CodeLayer}/${string}`;

/** The least that a step needs. A plan's context is one too. */
export type StepContext = Pick<Work, "seed" | "cache">;

/** Kept beside the objects, so that a copy such as `{ ...sample, scale: 2 }` does not inherit a key. */
const contentKeys = new WeakMap<object, string>();

function refuse(what: string, place: string): never {
  throw new TypeError(`${place} is ${what}, which cannot go into a key. Pass plain data, or an object from withKey.`);
}

/** Writes a value so that two values read the same only if they are the same. */
function spell(value: unknown, place: string): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function" || typeof value === "symbol") refuse(`a ${typeof value}`, place);
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  const key = contentKeys.get(value);
  if (key !== undefined) return `<${key}>`;
  if (ArrayBuffer.isView(value)) {
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return `${value.constructor.name}(${createHash("sha256").update(bytes).digest("hex")})`;
  }
  // The templates of a model are long lists of numbers, whose digits are slow to write.
  if (Array.isArray(value) && value.length > 8 && value.every((item) => typeof item === "number"))
    return `[${Buffer.from(new Float64Array(value).buffer).toString("base64")}]`;
  if (Array.isArray(value)) return `[${value.map((item, index) => spell(item, `${place}[${index}]`))}]`;
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) refuse(`a ${value.constructor.name}`, place);
  const fields = Object.entries(value).map(
    ([name, item]) => `${JSON.stringify(name)}:${spell(item, `${place}.${name}`)}`,
  );
  return `{${fields}}`;
}

/** A key of plain data and keyed objects, and of the code of the layer that `name` starts with. */
export const contentKey = (name: LayerName, contents: unknown): string =>
  keyOf(name, ENGINE.fingerprints[name.slice(0, name.indexOf("/")) as CodeLayer], spell(contents, name));

/**
 * Lets an object with methods be a step's argument. `contents` must settle all that can be read from it, so give a
 * step a narrow object: one that is keyed by a sample's shape has no way to the sample's yield.
 */
export function withKey<Value extends object>(name: LayerName, contents: unknown, object: Value): Value {
  contentKeys.set(object, contentKey(name, contents));
  return object;
}

export interface Unkeyed<Value> {
  readonly value: Value;
}

/** An argument that cannot change a step's value: a name for its messages, or the path of a file beside its hash. */
export const unkeyed = <Value>(value: Value): Unkeyed<Value> => withKey("runtime/unkeyed", null, { value });

type Step<Args, Value, Context> = (args: Args, context: Context) => Promise<Value>;

const names = new Set<string>();

const definer =
  (place: keyof Cache) =>
  <Args, Value, Context extends StepContext = StepContext>(
    name: LayerName,
    compute: (args: Args, context: Context) => Value | Promise<Value>,
  ): Step<Args, Value, Context> => {
    // A step that is defined within a function could close over values that its key lacks.
    if (names.has(name)) throw new Error(`The step "${name}" is defined twice. Define it once, at module level.`);
    names.add(name);
    return async (args, context) =>
      context.cache[place](keyOf(contentKey(name, args), context.seed), async () => compute(args, context));
  };

/** A function whose values stay on disk, by its name, code, seed and arguments. They are plain data and typed arrays. */
export const storedStep = definer("stored");

/** The same in memory alone, while there is room: for events, and for what is quick to compute again. */
export const keptStep = definer("kept");
