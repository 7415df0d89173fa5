import { type Classes, roc, type WeightedValues } from "../../numerics/ranking.ts";
import type { Work } from "../../runtime/work.ts";
import { type CrossFitted, scoreInFolds } from "../crossfit.ts";
import { foldsOf, validationOf } from "../folds.ts";
import { effectiveCount, type ScoredPart, subset } from "./thinning.ts";

export interface Overtraining {
  /** On events that the scoring model trained on, and on the same events held out. */
  trainingAuc: number;
  heldOutAuc: number;
  /** For each class, the Kolmogorov-Smirnov p-value that training and held-out scores have one distribution. */
  pValues: Classes<number>;
}

/** Events with two logits: held out, and from a model that trained on them. */
export interface TwiceScored extends ScoredPart {
  trainingLogits: Float32Array;
}

/** Scores the events outside the validation split with the next fold's model, which trained on them. */
export async function scoreAsTrained(fitted: CrossFitted, part: ScoredPart, work: Work): Promise<TwiceScored> {
  const { folding } = fitted;
  const validation = validationOf(part.ids, folding);
  const trained = subset(
    part,
    Uint32Array.from(validation.keys()).filter((event) => !validation[event]),
  );
  const folds = foldsOf(trained.ids, folding);
  for (let event = 0; event < folds.length; event++) folds[event] = (folds[event] + 1) % folding.count;
  return { ...trained, trainingLogits: await scoreInFolds(fitted, trained.values, folds, work) };
}

/** The tail of Kolmogorov's distribution, with the small-sample correction of Stephens (1970). */
function kolmogorovTail(distance: number, count: number): number {
  const scaled = (Math.sqrt(count) + 0.12 + 0.11 / Math.sqrt(count)) * distance;
  if (scaled < 0.2) return 1;
  let tail = 0;
  for (let term = 1; term <= 30; term++) tail -= 2 * (-1) ** term * Math.exp(-2 * (term * scaled) ** 2);
  return Math.min(1, tail);
}

/** The test needs independent samples, so alternate events stand for training and for held-out. */
function sameDistribution({ trainingLogits, logits, weights }: TwiceScored): number {
  const [first, second] = [trainingLogits, logits].map((values, parity) => {
    const isChosen = (_: number, event: number): boolean => event % 2 === parity;
    return { values: values.filter(isChosen), weights: weights.filter(isChosen) };
  });
  const count = 1 / (1 / effectiveCount(first.weights) + 1 / effectiveCount(second.weights));
  return count > 0 ? kolmogorovTail(roc({ signal: first, background: second }).distance, count) : 1;
}

export function testOvertraining({ signal, background }: Classes<TwiceScored>): Overtraining {
  const auc = (key: "logits" | "trainingLogits"): number => {
    const scores = (part: TwiceScored): WeightedValues => ({ values: part[key], weights: part.weights });
    return roc({ signal: scores(signal), background: scores(background) }).auc;
  };
  return {
    trainingAuc: auc("trainingLogits"),
    heldOutAuc: auc("logits"),
    pValues: { signal: sameDistribution(signal), background: sameDistribution(background) },
  };
}

/** The lesser of the two classes' p-values, corrected for there being two. */
export const jointPValue = ({ signal, background }: Classes<number>): number =>
  Math.min(1, 2 * Math.min(signal, background));
