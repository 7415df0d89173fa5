import { InputError } from "../../runtime/errors.ts";
import type { Learner, LearningCurve, TrainingSettings } from "../learner.ts";
import { scoreInBlocks } from "../scoring.ts";
import { configureNative } from "./library.ts";
import scoreTask from "./tensorflow-score.task.ts";
import trainTask, { type TensorFlowModel } from "./tensorflow-train.task.ts";

/** Each block builds the models anew. */
const LEAST_BLOCK = 32_768;

export const tensorflowLearner: Learner<TrainingSettings, TensorFlowModel> = {
  train(data, settings, work) {
    if (settings.model && settings.layers) throw new InputError('A "model" has its own layers. Remove "layers".');
    configureNative();
    const { seed, trustedFolder, threads } = work;
    const onNote = (curve: LearningCurve, fold: number): void => {
      work.progress({ stage: "Training with TensorFlow.js" });
      work.learning?.(fold, curve);
    };
    return threads.map(trainTask, { data, settings, seed, trustedFolder }, data.foldCount, { onNote });
  },

  score(models, features, folds, { trustedFolder, threads }) {
    configureNative();
    return scoreInBlocks(scoreTask, { models, features, folds, trustedFolder }, threads, LEAST_BLOCK);
  },

  describe: ([{ summary, backend, inputs }]) => ({ method: "tensorflow", summary, backend, isPretrained: !inputs }),
};
