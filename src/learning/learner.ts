import type { Numbers } from "../events/columns.ts";
import type { Work } from "../runtime/work.ts";
import type { Joined } from "./indices.ts";

/** The values of each feature, in shared arrays. They are read by `gatherInto`, in single precision. NaN is missing. */
export type Features = readonly (Numbers | Joined)[];

/** Two classes of events in shared arrays, ready for any learner. */
export interface TrainingSet {
  features: Features;
  /** 1 for signal and 0 for background. Among the training events the signal comes first, as among the validation events. */
  labels: Uint8Array;
  /** Each class sums to half the number of events. Some may be negative. */
  weights: Float32Array;
  /**
   * The fold that holds each event out: the model of that fold neither trains nor stops early on it. With a single
   * fold, these are all 1, so that model 0 sees every event.
   */
  folds: Uint8Array;
  foldCount: number;
  /** 1 for the events that the models of other folds use to stop early, and so do not train on. */
  validation: Uint8Array;
}

export const TRAINING_METHODS = ["auto", "trees", "network", "tensorflow"] as const;
/** `score` calibrates one given expression, and is chosen by a key of its own. */
export type Method = (typeof TRAINING_METHODS)[number] | "score";
/** The formats of models that were trained elsewhere, which only score. */
export type OutsideMethod = "xgboost" | "onnx";

/** What is left out, the learner chooses to suit the data. */
export interface TrainingSettings {
  method: Method;
  folds?: number;
  /** The number of trainings that are averaged within each fold. */
  ensemble?: number;
  /** The number of points of a grid among which the events are divided. */
  gridPoints?: number;
  trees?: number;
  depth?: number;
  learningRate?: number;
  /** Rounds without improvement. With `false`, no events are set aside for validation. */
  earlyStopping?: number | false;
  /** The least share of the loss that a network must gain for its training to go on. */
  tolerance?: number;
  layers?: number[];
  epochs?: number;
  /** The absolute path of a TensorFlow.js model.json. */
  model?: string;
}

/** What a learner made. */
export interface ModelDescription {
  /** For `auto`, the method that it chose. */
  method: Exclude<Method, "auto"> | OutsideMethod;
  /** A few words for people, such as "212 trees of depth 5". */
  summary: string;
  /** The TensorFlow.js backend. */
  backend?: string;
  /** Whether it was trained elsewhere, wholly or at first, on events that MLL cannot hold out. */
  isPretrained?: boolean;
}

/** The weighted cross-entropy after each round or epoch. */
export interface LearningCurve {
  training: number[];
  validation: number[];
}

export interface TrainingWork extends Work {
  /** The curve of a fold so far, to be drawn live. */
  learning?(fold: number, curve: LearningCurve): void;
}

/** `Model` is plain data and typed arrays, so that it can be stored and sent between threads. */
export interface FoldModel<Model> {
  model: Model;
  curve: LearningCurve;
}

/** A way to learn ln(p_signal / p_background). The same seed gives the same model on any number of threads. */
export interface Learner<Settings, Model> {
  /** One model for each fold. */
  train(data: TrainingSet, settings: Settings, work: TrainingWork): Promise<FoldModel<Model>[]>;
  /** The logit of each event, from `models[folds[event]]`. */
  score(models: readonly Model[], features: Features, folds: Uint8Array, work: Work): Promise<Float32Array>;
  describe(models: readonly Model[]): ModelDescription;
}
