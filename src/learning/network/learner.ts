import type { Learner, LearningCurve, TrainingSettings } from "../learner.ts";
import { scoreInBlocks } from "../scoring.ts";
import { batchSizeFor, MOST_VALIDATION_EVENTS } from "./descent.ts";
import scoreTask from "./network-score.task.ts";
import trainTask, { type NetworkModel } from "./network-train.task.ts";
import { CHUNK, defaultLayers, parameterCount } from "./plan.ts";
import { allocateReduction } from "./reduction.ts";
import { defaultRate, type ScheduleSettings } from "./schedule.ts";

export type { NetworkModel };

export interface NetworkSettings extends ScheduleSettings, Pick<TrainingSettings, "layers"> {
  /** That of the loss, where it should not follow from the data's own weights. */
  priorCount?: number;
}

/** A feature gives a standardised input, and perhaps a logarithm and a missing flag. */
const MOST_INPUTS_A_FEATURE = 3;

export const networkLearner: Learner<NetworkSettings, NetworkModel> = {
  async train(data, settings, work) {
    const { layers = defaultLayers(data.labels.length), learningRate = defaultRate(data.features.length, layers) } =
      settings;
    const { foldCount } = data;
    const chunks = batchSizeFor(data.labels.length) / CHUNK;
    const teamSize = Math.min(Math.max(Math.floor(work.threads.count / foldCount), 1), chunks);
    const gradientsLength = chunks * parameterCount(MOST_INPUTS_A_FEATURE * data.features.length, layers);
    const capacity = Math.max(gradientsLength, MOST_VALIDATION_EVENTS);
    const reductions = Array.from({ length: foldCount }, () => allocateReduction(teamSize, capacity));
    const input = { data, settings: { ...settings, layers, learningRate }, seed: work.seed, reductions };
    const onNote = (curve: LearningCurve, fold: number): void => {
      work.progress({ stage: "Training a network" });
      work.learning?.(fold, curve);
    };
    const trained = await work.threads[teamSize > 1 ? "team" : "map"](trainTask, input, foldCount * teamSize, {
      onNote,
    });
    return trained.slice(0, foldCount);
  },

  score: (models, features, folds, { threads }) => scoreInBlocks(scoreTask, { models, features, folds }, threads),

  describe: ([{ layers }]) => ({ method: "network", summary: `a network of ${layers.join(" + ")} hidden units` }),
};
