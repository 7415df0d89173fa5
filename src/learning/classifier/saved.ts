import fs from "node:fs/promises";
import * as z from "zod";
import { decode, encode } from "../../runtime/codec.ts";
import { InputError } from "../../runtime/errors.ts";
import type { CrossFitted } from "../crossfit.ts";

const FORMAT = "mll-classifier";
/** Raise this with any change to what a learner's model means, or to how events are dealt into folds. */
const VERSION = 1;

export interface SavedClassifier {
  features: string[];
  fitted: CrossFitted;
}

const envelope = z.looseObject({ format: z.literal(FORMAT), version: z.int() });

export const saveClassifier = (path: string, classifier: SavedClassifier): Promise<void> =>
  fs.writeFile(path, encode({ format: FORMAT, version: VERSION, ...classifier }));

export async function readClassifier({ path, shown }: { path: string; shown: string }): Promise<SavedClassifier> {
  const bytes = new Uint8Array(await fs.readFile(path));
  const { data } = envelope.safeParse(decode(bytes.buffer)?.value);
  if (!data) {
    const remedy = 'Save one with "mll export NOTEBOOK CLASSIFIER --to NAME.mllmodel".';
    throw new InputError(`${shown} is damaged, or is not a saved classifier. ${remedy}`);
  }
  if (data.version !== VERSION) {
    const remedy = data.version > VERSION ? "Update MLL." : "Train the classifier again.";
    throw new InputError(`${shown} has format version ${data.version}, but this MLL reads ${VERSION}. ${remedy}`);
  }
  return data as unknown as SavedClassifier;
}
