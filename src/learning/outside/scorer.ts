import { keptStep, storedStep, type Unkeyed } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import type { SampleShape } from "../../samples/sample.ts";
import { type ClassShapes, loadBounded } from "../classifier/classes.ts";
import { fittedScorer, type Scorer } from "../classifier/scorer.ts";
import type { OutsideMethod } from "../learner.ts";
import type { ModelChoices, ModelFile, ModelFormat } from "./model.ts";

export interface OutsideFile {
  method: OutsideMethod;
  /** Of the model's file, and of any that hold its weights. */
  hashes: string[];
  place: Unkeyed<ModelFile>;
}

const FORMATS: Record<OutsideMethod, () => Promise<ModelFormat>> = {
  xgboost: async () => (await import("./xgboost.ts")).xgboostFormat,
  onnx: async () => (await import("./onnx.ts")).onnxFormat,
};

export const outsideInputs = storedStep("learning/outside inputs", async ({ method, place }: OutsideFile) =>
  (await FORMATS[method]()).inputs(place.value),
);

interface OutsideSource {
  file: OutsideFile;
  choices: ModelChoices;
}

const readModel = keptStep("learning/outside model", async ({ file, choices }: OutsideSource) =>
  (await FORMATS[file.method]()).read(file.place.value, choices),
);

const isSeen = storedStep(
  "learning/seen by an outside model",
  async ({ source, shape }: { source: OutsideSource; shape: SampleShape }, work: Work) =>
    (await import("./seen-events.ts")).hasSeen(await readModel(source, work), await loadBounded(shape, work)),
);

/** A model that was trained elsewhere, to be used on these classes. It is one model for all events, as one fold is. */
export function outsideScorer(source: OutsideSource, classes: ClassShapes, features: string[]): Scorer {
  const { method, place } = source.file;
  return fittedScorer([source, classes, features], {
    features,
    async fitted(work) {
      const { model, summary } = await readModel(source, work);
      return {
        method,
        folding: { seed: 0, count: 1 },
        models: [model],
        curves: [],
        description: { method, summary, isPretrained: true },
      };
    },
    async seenEventsFault(work) {
      for (const { shape } of [...classes.signal, ...classes.background]) {
        if (!(await isSeen({ source, shape }, work))) continue;
        return (
          `${place.value.shown} was trained on events of sample "${shape.name}". It scores those too well, which would ` +
          'invent sensitivity in a likelihood. Use only events that it has not seen, or remove "load" to train here.'
        );
      }
      return undefined;
    },
  });
}
