import fs from "node:fs/promises";
import * as z from "zod";
import { decode, encode } from "../../runtime/codec.ts";
import { InputError } from "../../runtime/errors.ts";
import { keptStep, storedStep, type Unkeyed } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import type { CrossFitted } from "../crossfit.ts";
import { type ParameterGrid, placeAt } from "./across.ts";
import type { ClassShapes } from "./classes.ts";
import { loadBounded } from "./classes.ts";
import { fittedScorer, type Scorer } from "./scorer.ts";
import { holdsCopies, type TrainingRecord } from "./training-record.ts";

const FORMAT = "mll-classifier";
/** Raise this with any change to what a learner's model means, or to how events are dealt into folds. */
const VERSION = 2;
/** Version 2 added ensembles and grids. A classifier with neither is saved as version 1, which more readers open. */
const OLDEST_VERSION = 1;

export interface SavedClassifier {
  features: string[];
  fitted: CrossFitted;
  /** Absent from the files of the first release. */
  trainedOn?: TrainingRecord;
  /** For one trained across a grid. If `featuresVary`, `features` are right only at the point where it was saved. */
  across?: { grid: ParameterGrid; featuresVary: boolean };
}

const envelope = z.looseObject({ format: z.literal(FORMAT), version: z.int() });

export function saveClassifier(path: string, classifier: SavedClassifier): Promise<void> {
  const version = classifier.across || classifier.fitted.others ? VERSION : OLDEST_VERSION;
  return fs.writeFile(path, encode({ format: FORMAT, version, ...classifier }));
}

export interface SavedFile {
  hash: string;
  place: Unkeyed<{ path: string; shown: string }>;
}

async function readClassifier({ place }: SavedFile): Promise<SavedClassifier> {
  const { path, shown } = place.value;
  const bytes = new Uint8Array(await fs.readFile(path));
  const { data } = envelope.safeParse(decode(bytes.buffer)?.value);
  if (!data) {
    const remedy = 'Save one with "mll export NOTEBOOK CLASSIFIER --to NAME.mllmodel".';
    throw new InputError(`${shown} is damaged, or is not a saved classifier. ${remedy}`);
  }
  if (data.version < OLDEST_VERSION || data.version > VERSION) {
    const remedy = data.version > VERSION ? "Update MLL." : "Train the classifier again.";
    throw new InputError(`${shown} has format version ${data.version}, but this MLL reads ${VERSION}. ${remedy}`);
  }
  return data as unknown as SavedClassifier;
}

export const savedInputs = storedStep("learning/saved inputs", async (file: SavedFile) => {
  const { features, across } = await readClassifier(file);
  return { features, across };
});

const loadFor = keptStep(
  "learning/saved classifier",
  async ({ file, classes }: { file: SavedFile; classes: ClassShapes }, work: Work) => {
    const saved = await readClassifier(file);
    for (const { shape } of [...classes.signal, ...classes.background]) {
      if (!(saved.trainedOn && holdsCopies(saved.trainedOn, await loadBounded(shape, work)))) continue;
      throw new InputError(
        `Sample "${shape.name}" holds copies of events that ${file.place.value.shown} was trained on. It cannot ` +
          "hold those out, and would invent sensitivity. Use the files that it was trained on, or train on this sample.",
      );
    }
    return saved;
  },
);

/** A saved classifier, to be used on these classes, and if it was trained across a grid, at a point of it. */
export function loadedScorer(
  file: SavedFile,
  classes: ClassShapes,
  features: string[],
  at?: { grid: ParameterGrid; point: number[] },
): Scorer {
  const place = at ? placeAt(at.grid, at.point) : (fitted: CrossFitted): CrossFitted => fitted;
  return fittedScorer([file, classes, features, at?.point], {
    features,
    fitted: async (work) => place((await loadFor({ file, classes }, work)).fitted),
    trainedOn: async (work) => (await loadFor({ file, classes }, work)).trainedOn,
  });
}
