import { InputError } from "../../runtime/errors.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import { blockCount } from "../folds.ts";
import type { Learner, LearningCurve, TrainingSettings } from "../learner.ts";
import { configureNative } from "./library.ts";
import scoreTask from "./tensorflow-score.task.ts";
import trainTask, { type TensorFlowModel } from "./tensorflow-train.task.ts";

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

  async score(models, features, folds, { trustedFolder, threads }) {
    configureNative();
    const logits = sharedArray(Float32Array, folds.length);
    await threads.map(scoreTask, { models, features, folds, logits, trustedFolder }, blockCount(folds));
    return logits;
  },

  describe: ([{ summary, backend }]) => ({ method: "tensorflow", summary, backend }),
};
