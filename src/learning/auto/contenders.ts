import type { Learner, TrainingSettings } from "../learner.ts";

export type Contender = "trees" | "network";

export const loadContender = async (contender: Contender): Promise<Learner<TrainingSettings, unknown>> =>
  contender === "trees"
    ? (await import("../trees/learner.ts")).treeLearner
    : (await import("../network/learner.ts")).networkLearner;

/** A rate or a patience that suits trees would not suit a network, so the network keeps its own. */
export function settingsFor(contender: Contender, settings: TrainingSettings): TrainingSettings {
  if (contender === "trees") return settings;
  const { method, layers, epochs, earlyStopping, tolerance } = settings;
  return { method, layers, epochs, tolerance, earlyStopping: earlyStopping === false ? false : undefined };
}
