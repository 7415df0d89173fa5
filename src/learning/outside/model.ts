// What is common to the formats of models that were trained outside MLL.
import { InputError, unknownName } from "../../runtime/errors.ts";
import type { TrainingRecord } from "../classifier/training-record.ts";
import { pick } from "../indices.ts";
import type { Features } from "../learner.ts";

/** A file's place, and its name for messages. */
export interface ModelFile {
  path: string;
  shown: string;
}

/** What a file says of its model's inputs. It is read while a card is planned. */
export interface ModelInputs {
  count?: number;
  names?: string[];
  /** Further files that hold its weights, from the model's own folder. */
  weightFiles?: string[];
}

/** The card's keys that say how a model is used. */
export interface ModelChoices {
  featureCount: number;
  signalClass?: string | number;
  output?: string;
}

/** A model that is ready for its format's scoring task. It is plain data. */
export interface OutsideModel<Model = unknown> {
  model: Model;
  summary: string;
  /** For each feature, some of the very values that it had in training events, in ascending order. */
  trainingValues?: Float32Array[];
  trainedOn?: TrainingRecord;
}

export interface ModelFormat<Model = unknown> {
  inputs(file: ModelFile): Promise<ModelInputs>;
  read(file: ModelFile, choices: ModelChoices): Promise<OutsideModel<Model>>;
}

/** For a model with no rule for missing values, in which a ReLU could silently turn NaN into a number. */
export function requireNoneMissing(features: Features, events: Uint32Array, model: string): void {
  const feature = features.findIndex((column) => pick(column, events).includes(Number.NaN));
  if (feature < 0) return;
  throw new InputError(
    `Feature ${feature + 1} is missing in some events, and ${model} has no rule for missing values. ` +
      'Fill them as in its training, as in "fill_missing(x, 0)", or cut those events.',
  );
}

/** The labels that say by themselves which of two classes is the signal. */
const USUAL_LABELS = ["0,1", "-1,1", "False,True"];

/**
 * The signal's place among a model's classes. Classes without labels are numbered from 0, and a model with a single
 * output has two classes.
 */
export function signalIndex(
  { shown }: ModelFile,
  { outputs, labels = [] }: { outputs: number; labels?: string[] },
  given: ModelChoices["signalClass"],
): number {
  const count = Math.max(2, outputs);
  const classes = labels.length === count ? labels : Array.from({ length: count }, (_, index) => String(index));
  if (given !== undefined) {
    if (classes.includes(String(given))) return classes.indexOf(String(given));
    throw unknownName(`${shown} has no class "${given}".`, String(given), classes, "signal_class");
  }
  if (USUAL_LABELS.includes(String(classes))) return 1;
  const named = classes.findIndex((label) => /^sig(nal)?$/i.test(label));
  if (named >= 0) return named;
  const listed = count > 12 ? `${count} classes` : `the classes ${classes.join(", ")}`;
  throw new InputError(`${shown} has ${listed}. Say which is the signal, as in "signal_class: ${classes.at(-1)}".`);
}

/**
 * ln(p / (1 − p)) of the signal's class, from one event's row of `outputs` numbers. A single number is the logit of
 * class 1, and several are the classes' log-probabilities up to a constant, as a softmax takes them.
 */
export function signalLogit(values: ArrayLike<number>, start: number, outputs: number, signal: number): number {
  if (outputs === 1) return signal === 1 ? values[start] : -values[start];
  if (outputs === 2) return values[start + signal] - values[start + 1 - signal];
  let [largest, sum] = [-Infinity, 0];
  for (let other = 0; other < outputs; other++)
    if (other !== signal) largest = Math.max(largest, values[start + other]);
  if (largest === -Infinity) return Infinity;
  for (let other = 0; other < outputs; other++) if (other !== signal) sum += Math.exp(values[start + other] - largest);
  return values[start + signal] - largest - Math.log(sum);
}
