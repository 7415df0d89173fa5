import { joinIds, joinShared } from "../../events/select-part.ts";
import type { CrossFitted } from "../../learning/crossfit.ts";
import { calibrationCurve, closureOf } from "../../learning/diagnostics/agreement.ts";
import { permutationImportance } from "../../learning/diagnostics/importance.ts";
import { scoreAsTrained, type TwiceScored, testOvertraining } from "../../learning/diagnostics/overtraining.ts";
import { effectiveCount, mapClasses, type ScoredPart, thin } from "../../learning/diagnostics/thinning.ts";
import { countEvents, normaliseInto } from "../../learning/training-set.ts";
import { finiteRange, type Histogram, histogram, linearEdges, scaleHistogram } from "../../numerics/histogram.ts";
import { type Classes, roc, type WeightedValues } from "../../numerics/ranking.ts";
import { sum } from "../../numerics/vectors.ts";
import type { RunContext } from "../card.ts";
import { type Ingredients, type LoadedIngredient, loadClasses, ROLES } from "./classes.ts";
import { type Scorer, scoreSample } from "./classifier.ts";
import type { ClassifierResult, ScoreHistograms } from "./result.ts";

const BINS = 40;
const CLOSURE_FEATURES = 2;
/** The diagnostics that score or sort events again use about this many of each class. */
const DIAGNOSTIC_EVENTS = 20_000;

/** The logits of all of a class's events, with weights that sum to 1, and a few of its events in full. */
interface ScoredClass extends WeightedValues {
  weights: Float32Array;
  few: ScoredPart;
}

async function scoreClass(scorer: Scorer, parts: LoadedIngredient[], run: RunContext): Promise<ScoredClass> {
  const count = countEvents(parts);
  const weights = normaliseInto(new Float32Array(count), parts, 1);
  const all: ScoredPart[] = [];
  for (const part of parts) {
    const { logits } = await scoreSample(scorer, part.sample, run);
    const start = countEvents(all);
    all.push({ ...part, logits, weights: weights.subarray(start, start + part.count) });
  }
  const thinned = all.map((part) => thin(part, count / DIAGNOSTIC_EVENTS, 1 / count));
  const few = {
    values: scorer.features.map((_, feature) => joinShared(thinned.map(({ values }) => values[feature]))),
    ids: joinIds(thinned.map(({ ids }) => ids)),
    weights: joinShared(thinned.map((part) => part.weights)),
    logits: joinShared(thinned.map(({ logits }) => logits)),
  };
  return { values: all.length === 1 ? all[0].logits : joinShared(all.map(({ logits }) => logits)), weights, few };
}

/** The bins are those of the logit between `edges`, and are labelled by `shown`. */
function scoreHistograms(
  heldOut: Classes<WeightedValues>,
  trained: Classes<TwiceScored> | undefined,
  edges: number[],
  shown = edges,
): ScoreHistograms {
  const fill = ({ values, weights }: WeightedValues): Histogram => {
    const filled = histogram(values, weights, edges);
    return { ...scaleHistogram(filled, 1 / sum(filled.sums)), edges: shown };
  };
  return {
    heldOut: mapClasses(heldOut, fill),
    training: trained && mapClasses(trained, ({ trainingLogits, weights }) => fill({ values: trainingLogits, weights })),
  };
}

function logitEdges({ signal, background }: Classes<ScoredClass>): number[] {
  const [low, high] = finiteRange(signal.few.logits, background.few.logits, [-0.1, 0.1]);
  return linearEdges(low, high, BINS);
}

const FEW_EFFECTIVE_EVENTS = 100;

function warningsOf(effective: Classes<number>, auc: number, fitted?: CrossFitted): string[] {
  const warnings = ROLES.filter((role) => effective[role] < FEW_EFFECTIVE_EVENTS).map(
    (role) => `The ${role} has only ${effective[role].toFixed(0)} effective events, too few to learn its shape well.`,
  );
  if (fitted?.folding.count === 1) {
    warnings.push("With one fold no event is held out, so every number here is flattered by overtraining.");
  }
  if (fitted && auc > 0.99999) {
    warnings.push("The classes are separated perfectly. Check that no feature gives away which sample an event is from.");
  }
  return warnings;
}

/** Scores both classes, and describes how well that went. A model that was not `trainedHere` has no overtraining test. */
export async function evaluate(
  classes: Ingredients,
  scorer: Scorer,
  trainedHere: boolean,
  run: RunContext,
): Promise<ClassifierResult> {
  const { features } = scorer;
  const fitted = await scorer.fitted?.(run);
  const loaded = await loadClasses(classes, features, run);
  const scored = {
    signal: await scoreClass(scorer, loaded.signal, run),
    background: await scoreClass(scorer, loaded.background, run),
  };
  run.progress({ stage: "Checking the classifier" });
  const few = mapClasses(scored, (ofClass) => ofClass.few);
  const trained =
    fitted && trainedHere && fitted.folding.count > 1
      ? {
          signal: await scoreAsTrained(fitted, few.signal, run),
          background: await scoreAsTrained(fitted, few.background, run),
        }
      : undefined;
  const losses = fitted && features.length > 1 ? await permutationImportance(fitted, few, run) : [];
  const ranked = [...features.keys()].sort((first, second) => (losses[second] ?? 0) - (losses[first] ?? 0));

  const { auc, aucError, signalEfficiency, backgroundEfficiency } = roc(scored);
  const scoreEdges = linearEdges(0, 1, BINS);
  const scores = scoreHistograms(scored, trained, scoreEdges.map((score) => Math.log(score / (1 - score))), scoreEdges);
  const effectiveEvents = mapClasses(scored, ({ weights }) => effectiveCount(weights));
  return {
    auc,
    aucError,
    method: fitted?.description.method ?? "exact",
    model: fitted?.description.summary ?? "the true ratio",
    backend: fitted?.description.backend,
    folds: fitted?.folding.count,
    features,
    events: mapClasses(loaded, countEvents),
    effectiveEvents,
    roc: { signalEfficiency, backgroundEfficiency },
    scores,
    logits: scoreHistograms(scored, trained, logitEdges(scored)),
    curves: fitted?.curves.filter(({ training }) => training.length > 0) ?? [],
    calibration: calibrationCurve(scores.heldOut),
    overtraining: trained && testOvertraining(trained),
    importance: losses.map((_, rank) => ({ feature: features[ranked[rank]], aucLoss: losses[ranked[rank]] })),
    closure: ranked.slice(0, CLOSURE_FEATURES).flatMap((feature) => {
      const closure = closureOf(few, feature);
      return closure ? [{ feature: features[feature], ...closure }] : [];
    }),
    warnings: warningsOf(effectiveEvents, auc, fitted),
  };
}
