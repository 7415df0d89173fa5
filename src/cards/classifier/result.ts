import type { CalibrationCurve, Closure } from "../../learning/diagnostics/agreement.ts";
import type { Overtraining } from "../../learning/diagnostics/overtraining.ts";
import type { LearningCurve, ModelDescription } from "../../learning/learner.ts";
import type { Histogram } from "../../numerics/histogram.ts";
import type { Classes, Roc } from "../../numerics/ranking.ts";
import type { CardResult } from "../card.ts";

/** Each class sums to 1. */
export interface ScoreHistograms {
  heldOut: Classes<Histogram>;
  /** Of some events, scored by a model that trained on them. */
  training?: Classes<Histogram>;
}

export interface ClassifierResult extends CardResult {
  /** Weighted, over all held-out events. */
  auc: number;
  aucError: number;
  /** For `auto`, the method that it chose. */
  method: ModelDescription["method"] | "exact";
  /** What was trained, in a few words. */
  model: string;
  backend?: string;
  folds?: number;
  features: string[];
  events: Classes<number>;
  effectiveEvents: Classes<number>;
  roc: Pick<Roc, "signalEfficiency" | "backgroundEfficiency">;
  /** Of o(x), and of its logit. */
  scores: ScoreHistograms;
  logits: ScoreHistograms;
  /** One for each fold. */
  curves: LearningCurve[];
  calibration: CalibrationCurve;
  overtraining?: Overtraining;
  /** The held-out AUC lost by shuffling each feature, the most important first, for at most 100. */
  importance: { feature: string; aucLoss: number }[];
  /** For the most important features. */
  closure: (Closure & { feature: string })[];
}
