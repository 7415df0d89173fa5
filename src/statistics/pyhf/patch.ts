// Experiments publish a background-only workspace, and each signal as a JSON Patch (RFC 6902) to it.
import { createHash } from "node:crypto";
import jsonPatch, { type Operation } from "fast-json-patch";
import * as z from "zod";
import { InputError, messageOf, unknownName } from "../../runtime/errors.ts";
import { parseJson, validated } from "./read.ts";

const operations = z.array(
  z.looseObject({ op: z.enum(["add", "remove", "replace", "move", "copy", "test"]), path: z.string() }),
);

const patchSetSchema = z.object({
  metadata: z.object({
    labels: z.array(z.string()).min(1),
    digests: z
      .strictObject({ md5: z.string().optional(), sha256: z.string().optional() })
      .refine(({ md5, sha256 }) => md5 ?? sha256, "It needs an md5 or a sha256"),
  }),
  patches: z
    .array(
      z.object({
        metadata: z.object({ name: z.string(), values: z.array(z.union([z.number(), z.string()])) }),
        patch: operations,
      }),
    )
    .min(1),
});

export type Patch = z.infer<typeof operations>;
export type PatchSet = z.infer<typeof patchSetSchema>;
/** One patch of a set: its name, or its values by label. */
export type PatchChoice = string | Record<string, number | string>;

export function readPatch(text: string, shown: string): Patch {
  const json = parseJson(text, shown);
  if (Object.hasOwn(Object(json), "patches")) {
    throw new InputError(`${shown} is a patch set. Give it as "patchset", and choose one of its patches in "patch".`);
  }
  return validated(operations, json, `${shown} is not a JSON patch.`);
}

export function readPatchSet(text: string, shown: string): PatchSet {
  const json = parseJson(text, shown);
  if (Array.isArray(json)) throw new InputError(`${shown} is not a patch set. A single patch goes in "patch".`);
  const set = validated(patchSetSchema, json, `${shown} is not a pyhf patch set.`);
  const { labels } = set.metadata;
  const odd = set.patches.find(({ metadata }) => metadata.values.length !== labels.length)?.metadata;
  if (!odd) return set;
  throw new InputError(
    `The patch "${odd.name}" of ${shown} has the values [${odd.values}] for the labels [${labels}]. Give it one for each.`,
  );
}

/** A set may write a mass as 300, 300.0 or "300". */
export const labelValue = (value: number | string): number | string =>
  typeof value === "string" && value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : value;

export function choosePatch(
  { metadata: { labels }, patches }: PatchSet,
  choice: PatchChoice | undefined,
  shown: string,
): PatchSet["patches"][number] {
  const byValues = (values: (number | string)[]): string =>
    `{${labels.map((label, index) => `${label}: ${values[index]}`).join(", ")}}`;
  const [{ metadata: first }] = patches;
  const ways = `as in "patch: ${first.name}" or "patch: ${byValues(first.values)}"`;
  if (choice === undefined) throw new InputError(`Choose one of the ${patches.length} patches of ${shown}, ${ways}.`);
  const wanted = typeof choice === "string" ? [] : Object.entries(choice);
  for (const [label] of wanted) {
    if (!labels.includes(label)) throw unknownName(`${shown} has no label "${label}".`, label, labels);
  }
  const found = patches.filter(({ metadata: { name, values } }) =>
    typeof choice === "string"
      ? name === choice
      : wanted.every(([label, value]) => labelValue(values[labels.indexOf(label)]) === labelValue(value)),
  );
  if (found.length === 1) return found[0];
  const asked =
    typeof choice === "string" ? `named "${choice}"` : `at ${wanted.map((pair) => pair.join(" = ")).join(", ")}`;
  if (found.length > 1) {
    const two = found.slice(0, 2).map(({ metadata }) => `"${metadata.name}" at ${byValues(metadata.values)}`);
    throw new InputError(`${shown} has ${found.length} patches ${asked}, such as ${two.join(" and ")}. Choose one.`);
  }
  if (typeof choice !== "string")
    throw new InputError(`${shown} has no patch ${asked}. Choose one that it has, ${ways}.`);
  const names = patches.map(({ metadata }) => metadata.name);
  throw unknownName(`${shown} has no patch ${asked}.`, choice, names);
}

/** Changes `workspace` in place, and leaves `patch` as it is. */
export function applyPatch(workspace: unknown, patch: Patch, title: string): unknown {
  return structuredClone(patch).reduce((patched, operation, index) => {
    try {
      return jsonPatch.applyOperation(patched, operation as Operation, true).newDocument;
    } catch (error) {
      const step = `Step ${index + 1} of ${title} (${operation.op} ${operation.path})`;
      const cause = messageOf(error).split("\n")[0];
      throw new InputError(`${step} does not fit the workspace: ${cause}. Check that they were published together.`);
    }
  }, workspace);
}

/** As Python prints the number that it reads from this JSON. It tells 1 from 1.0, which JSON.parse does not. */
function pythonNumber(written: string): string {
  if (/^-?\d+$/.test(written)) return BigInt(written).toString();
  const value = Number(written);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16) return value.toExponential().replace(/(?<=e[-+])\d$/, "0$&");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Valid JSON as Python's `json.dumps(…, sort_keys=True, ensure_ascii=False)` writes it again, which pyhf hashes. */
export function pythonJson(text: string): string {
  // Every string and number becomes a string that starts with its type.
  const tagged = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  const write = (value: unknown): string => {
    if (typeof value === "string")
      return value[0] === "n" ? pythonNumber(value.slice(1)) : JSON.stringify(value.slice(1));
    if (typeof value !== "object" || value === null) return String(value);
    if (Array.isArray(value)) return `[${value.map(write).join(", ")}]`;
    const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${entries.map(([key, item]) => `${write(key)}: ${write(item)}`).join(", ")}}`;
  };
  return write(JSON.parse(tagged.trim()));
}

/** Patches address samples by position, so on another workspace they could give a wrong model with no error. */
export function requireDigests(
  digests: PatchSet["metadata"]["digests"],
  workspaceText: string,
  shown: { workspace: string; patchSet: string },
): void {
  parseJson(workspaceText, "The workspace");
  const canonical = pythonJson(workspaceText);
  for (const [algorithm, stated] of Object.entries(digests)) {
    const found = createHash(algorithm).update(canonical).digest("hex");
    if (found === stated.toLowerCase()) continue;
    throw new InputError(
      `${shown.patchSet} was made for another workspace than ${shown.workspace}: it expects the ${algorithm} digest ` +
        `${stated}, and not ${found}. Use the background-only workspace that was published with it, unedited.`,
    );
  }
}
