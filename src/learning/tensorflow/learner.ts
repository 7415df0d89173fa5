import { sharedArray } from "../../runtime/shared-array.ts";
import type { Learner, LearningCurve, TrainingSettings } from "../learner.ts";
import { blockCount } from "../network/scoring.ts";
import { configureNative } from "./library.ts";
import scoreTask from "./tensorflow-score.task.ts";
import trainTask, { type TensorFlowModel } from "./tensorflow-train.task.ts";

export const tensorflowLearner: Learner<TrainingSettings, TensorFlowModel> = {
  train(data, settings, work) {
    configureNative();
    const onNote = (curve: LearningCurve, fold: number): void => {
      work.progress({ stage: "Training with TensorFlow.js" });
      work.learning?.(fold, curve);
    };
    return work.threads.map(trainTask, { data, settings, seed: work.seed }, data.foldCount, { onNote });
  },

  async score(models, features, folds, work) {
    configureNative();
    const logits = sharedArray(Float32Array, folds.length);
    await work.threads.map(scoreTask, { models, features, folds, logits }, blockCount(folds));
    return logits;
  },

  describe: ([{ summary, backend }]) => ({ method: "tensorflow", summary, backend }),
};
