import type { Numbers } from "../events/columns.ts";
import type { Work } from "../runtime/work.ts";
import { defaultFoldCount, type Folding, foldsOf } from "./folds.ts";
import type {
  Learner,
  LearningCurve,
  Method,
  ModelDescription,
  TrainingSet,
  TrainingSettings,
  TrainingWork,
} from "./learner.ts";
import { countEvents, makeTrainingSet, type TrainingClasses, type UnweightedEvents } from "./training-set.ts";

/** A model for each fold, trained without that fold's events. It is plain data and typed arrays, ready to store. */
export interface CrossFitted {
  method: Method;
  folding: Folding;
  models: unknown[];
  curves: LearningCurve[];
  description: ModelDescription;
}

const LEARNERS: Record<Method, () => Promise<Learner<TrainingSettings, unknown>>> = {
  auto: async () => (await import("./auto/learner.ts")).autoLearner,
  trees: async () => (await import("./trees/learner.ts")).treeLearner,
  score: async () => (await import("./calibration/learner.ts")).calibrationLearner,
  network: async () => (await import("./network/learner.ts")).networkLearner,
  tensorflow: async () => (await import("./tensorflow/learner.ts")).tensorflowLearner,
};

function prepare(
  classes: TrainingClasses,
  settings: TrainingSettings,
  seed: number,
): { folding: Folding; data: TrainingSet } {
  const smallerClass = Math.min(countEvents(classes.signal), countEvents(classes.background));
  const folding = { seed, count: settings.folds ?? defaultFoldCount(smallerClass) };
  return { folding, data: makeTrainingSet(classes, folding, settings.earlyStopping !== false) };
}

/** The settings with `auto` replaced by its choice for these classes, which can then serve for others like them. */
export async function settle(
  classes: TrainingClasses,
  settings: TrainingSettings,
  work: Work,
): Promise<TrainingSettings> {
  const { chooseLearner, settingsFor } = await import("./auto/trial.ts");
  const { chosen } = await chooseLearner(prepare(classes, settings, work.seed).data, settings, work);
  return { ...settingsFor(chosen, settings), method: chosen, folds: settings.folds };
}

/** Learns ln(p_signal / p_background). With `folds: 1` there is one model, which has seen every event. */
export async function crossFit(
  classes: TrainingClasses,
  settings: TrainingSettings,
  work: TrainingWork,
): Promise<CrossFitted> {
  const learner = await LEARNERS[settings.method]();
  const { folding, data } = prepare(classes, settings, work.seed);
  const trained = await learner.train(data, settings, work);
  const models = trained.map(({ model }) => model);
  const curves = trained.map(({ curve }) => curve);
  return { method: settings.method, folding, models, curves, description: learner.describe(models) };
}

/** Each event's logit from the model of the fold given for it, in a shared array. */
export async function scoreInFolds(
  fitted: CrossFitted,
  values: readonly Numbers[],
  folds: Uint8Array,
  work: Work,
): Promise<Float32Array> {
  const learner = await LEARNERS[fitted.method]();
  return learner.score(fitted.models, values, folds, work);
}

/** Each event's logit from the model that held it out, or would have. Any events may be scored so. */
export const scoreEvents = (fitted: CrossFitted, events: UnweightedEvents, work: Work): Promise<Float32Array> =>
  scoreInFolds(fitted, events.values, foldsOf(events.ids, fitted.folding), work);
