import type { CrossFitted } from "../../learning/crossfit.ts";
import type { TrainingSettings } from "../../learning/learner.ts";
import { InputError } from "../../runtime/errors.ts";
import { keyOf } from "../../runtime/hash.ts";
import { randomStream } from "../../runtime/random.ts";
import type { Events, Sample, Shifts } from "../../samples/sample.ts";
import type { RunContext } from "../card.ts";
import { type Ingredients, samplesOf, shapesKey } from "./classes.ts";
import type { Classifier, ScoredEvents } from "./product.ts";

/** A way from features to logits. */
export interface Scorer {
  features: string[];
  /** Changes only when the logits do. */
  key: string;
  /** Absent for the true ratio. */
  fitted?(run: RunContext): Promise<CrossFitted>;
  logits(events: Events, run: RunContext): Promise<Float32Array>;
  reseeded?(replica: number): Scorer;
}

export const fittedScorer = (features: string[], key: string, fitted: Required<Scorer>["fitted"]): Scorer => ({
  features,
  key,
  fitted,
  logits: async (events, run) =>
    (await import("../../learning/crossfit.ts")).scoreEvents(await fitted(run), events, run),
});

export interface Training {
  features: string[];
  settings: TrainingSettings;
  key: unknown;
}

export function trainedScorer(classes: Ingredients, training: Training, seed: number): Scorer {
  const key = keyOf(shapesKey(classes, training.features), training.key, seed);
  const fitted = (run: RunContext): Promise<CrossFitted> =>
    run.stored(["classifier", key], async () =>
      (await import("./train.ts")).train(classes, training, { ...run, seed }),
    );
  return {
    ...fittedScorer(training.features, key, fitted),
    reseeded: (replica) => trainedScorer(classes, training, randomStream(seed, "replica", replica).uint32()),
  };
}

export const exactScorer = (classes: Ingredients, features: string[]): Scorer => ({
  features,
  key: keyOf(shapesKey(classes, features), "exact"),
  logits: async (events, run) => (await import("./exact.ts")).exactLogits(classes, features, events, run),
});

export async function scoreSample(
  scorer: Scorer,
  sample: Sample,
  run: RunContext,
  shifts: Shifts = {},
): Promise<ScoredEvents> {
  const events = await sample.load(scorer.features, run, shifts);
  const logits = await run.stored(["logits", scorer.key, sample.shapeKeyFor(scorer.features), shifts], () => {
    run.progress({ stage: `Scoring ${sample.name}` });
    return scorer.logits(events, run);
  });
  return { count: events.count, weights: events.weights, ids: events.ids, logits };
}

/** The true ratio, where the density of every sample is known. */
function exactScorerOf(classes: Ingredients): Scorer | undefined {
  const samples = samplesOf([...classes.signal, ...classes.background]);
  const features = samples[0].defaultFeatures ?? [];
  const isKnown = samples.every((sample) => sample.logDensity && sample.defaultFeatures?.length === features.length);
  return isKnown ? exactScorer(classes, features) : undefined;
}

/** Without `heldOut`, the scorer has seen the events that it would score, and no result may be built on it. */
export function classifierOf(name: string, classes: Ingredients, scorer: Scorer, heldOut = true): Classifier {
  const requireHeldOut = (): void => {
    if (heldOut) return;
    const fault = `Classifier "${name}" has one fold, so it scores its own training events and invents sensitivity.`;
    throw new InputError(`${fault} Give it 2 or more folds.`);
  };
  const { features, reseeded } = scorer;
  const exact = exactScorerOf(classes);
  return {
    name,
    signal: samplesOf(classes.signal),
    background: samplesOf(classes.background),
    features,
    modelKey: scorer.key,
    checkSample(sample) {
      requireHeldOut();
      for (const feature of features) sample.checkExpression(feature);
    },
    async score(sample, run, shifts) {
      requireHeldOut();
      return scoreSample(scorer, sample, run, shifts);
    },
    reseeded: reseeded && ((replica) => classifierOf(name, classes, reseeded(replica), heldOut)),
    get exact() {
      return exact && classifierOf(name, classes, exact);
    },
  };
}
