import type { Learner, ModelDescription, TrainingSettings } from "../learner.ts";
import { loadCandidate, type TrialCandidate } from "./auto-trial.task.ts";
import { chooseLearner, settingsFor } from "./trial.ts";

export interface AutoModel {
  chosen: TrialCandidate;
  model: unknown;
  description: ModelDescription;
}

/** The better of trees and a network for the data. */
export const autoLearner: Learner<TrainingSettings, AutoModel> = {
  async train(data, settings, work) {
    const { chosen, reason } = await chooseLearner(data, settings, work);
    const learner = await loadCandidate(chosen);
    const trained = await learner.train(data, settingsFor(chosen, settings), work);
    const { summary } = learner.describe(trained.map(({ model }) => model));
    const description = { method: chosen, summary: `${summary}, ${reason}` } as const;
    return trained.map(({ model, curve }) => ({ model: { chosen, model, description }, curve }));
  },

  async score(models, features, folds, work) {
    const learner = await loadCandidate(models[0].chosen);
    const inner = models.map(({ model }) => model);
    return learner.score(inner, features, folds, work);
  },

  describe: ([{ description }]) => description,
};
