import { InputError } from "../../runtime/errors.ts";
import type { Sample } from "../../samples/sample.ts";
import { type ClassSamples, samplesOf } from "./classes.ts";
import { exactScorer, type Scorer } from "./scorer.ts";

/** Two classes of samples, and the scorer that tells them apart. */
export interface Classifier {
  name: string;
  signal: Sample[];
  background: Sample[];
  scorer: Scorer;
  /** Throws an InputError unless a result may be built on the scores of this sample. */
  checkSample(sample: Pick<Sample, "checkExpression">): void;
  /** The true ratio, where the density of every sample is known. */
  exact?: Scorer;
}

function exactScorerOf(classes: ClassSamples): Scorer | undefined {
  const samples = samplesOf([...classes.signal, ...classes.background]);
  const features = samples[0].defaultFeatures ?? [];
  const isKnown = samples.every((sample) => sample.logDensity && sample.defaultFeatures?.length === features.length);
  return isKnown ? exactScorer(classes, features) : undefined;
}

/** Without `heldOut`, the scorer has seen the events that it would score, and no result may be built on it. */
export const classifierOf = (name: string, classes: ClassSamples, scorer: Scorer, heldOut = true): Classifier => ({
  name,
  signal: samplesOf(classes.signal),
  background: samplesOf(classes.background),
  scorer,
  checkSample(sample) {
    if (!heldOut) {
      const fault = `Classifier "${name}" has one fold, so it scores its own training events and invents sensitivity.`;
      throw new InputError(`${fault} Give it 2 or more folds.`);
    }
    for (const feature of scorer.features) sample.checkExpression(feature);
  },
  get exact() {
    return exactScorerOf(classes);
  },
});
