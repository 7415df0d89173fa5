import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../src/runtime/errors.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { makeFolder } from "./notebook.ts";
import { readTable } from "./tables.ts";

/** The path of a new file with this name and these contents. */
export const fileWith = (name, contents) => path.join(makeFolder({ [name]: contents }), name);

export const cutShort = (bytes, random) => bytes.subarray(0, Math.floor(random.uniform() * (bytes.length - 1)));

export function withWrongByte(bytes, random) {
  const changed = Buffer.from(bytes);
  changed[Math.floor(random.uniform() * bytes.length)] = [0, 127, 255, random.uint32()][random.uint32() % 4];
  return changed;
}

/**
 * Reads damaged copies of a file, and counts those that were refused, read as the original, or read with other values
 * or names. Any error but an InputError that names the file is thrown on.
 */
export async function readDamaged(original, damage, { copies = 100, tree } = {}) {
  const bytes = fs.readFileSync(original);
  const truth = await readTable(original, { tree });
  const copy = fileWith(path.basename(original), "");
  const counts = { refused: 0, same: 0, otherValues: 0, otherNames: 0 };
  for (let index = 0; index < copies; index++) {
    fs.writeFileSync(copy, damage(bytes, randomStream(1, "damage", index)));
    try {
      const table = await readTable(copy, { tree });
      if (!isDeepStrictEqual(Object.keys(table), Object.keys(truth))) counts.otherNames++;
      else counts[isDeepStrictEqual(table, truth) ? "same" : "otherValues"]++;
    } catch (error) {
      if (!(error instanceof InputError && error.message.includes(copy))) throw error;
      counts.refused++;
    }
  }
  return counts;
}
