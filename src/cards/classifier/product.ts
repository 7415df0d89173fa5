import type { Numbers } from "../../events/columns.ts";
import type { Events, Sample, Shifts } from "../../samples/sample.ts";
import type { RunContext } from "../card.ts";

export interface ScoredEvents extends Pick<Events, "count" | "weights" | "ids"> {
  /** ln(o / (1 − o)), each from the model of the fold that held the event out. Never NaN, but may be ±Infinity. */
  logits: Numbers;
}

/** What a `classifier` card gives to other cards. */
export interface Classifier {
  name: string;
  signal: Sample[];
  background: Sample[];
  /** The expressions that it reads from a sample. */
  features: string[];
  /** Changes only when the scores do. */
  modelKey: string;
  /** Throws an InputError unless the sample has what is needed to score it. */
  checkSample(sample: Sample): void;
  /** Scores any sample as the training samples are scored: simulation, a variation or observed data. */
  score(sample: Sample, run: RunContext, shifts?: Shifts): Promise<ScoredEvents>;
  /** The same classifier trained with another seed, for the error budget. Absent if nothing is trained. */
  reseeded?(replica: number): Classifier;
  /** The true ratio in place of this classifier, where all the samples are generated. */
  exact?: Classifier;
}
