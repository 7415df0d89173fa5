import { sum } from "../../numerics/vectors.ts";
import type { TrainingSet } from "../learner.ts";
import type { Draws } from "./sampling.ts";

type Judged = Pick<Draws, "labels" | "weights">;

/** The ratio of one prior odds to the next. */
const ODDS_STEP = Math.exp(2);
const MOST_PRIORS = 5;
/** A negative weight would push its event's logit on for ever. Past this it pushes no further. */
const NEGATIVE_REACH = 12;
const LARGEST_LOGIT = 40;

const oddsOf = (logit: number): number => Math.exp(Math.min(Math.max(logit, -LARGEST_LOGIT), LARGEST_LOGIT));

/** A quantile of |weight| in one class, from a thousand or so events that the fold does not hold out. */
function weightQuantile({ labels, weights, folds }: TrainingSet, fold: number, label: number, share: number): number {
  const [first, last] = [labels.indexOf(label), labels.lastIndexOf(label)];
  const sizes: number[] = [];
  for (let event = first; event <= last; event += 1 + ((last - first) >> 11)) {
    if (labels[event] === label && folds[event] !== fold && weights[event] !== 0) sizes.push(Math.abs(weights[event]));
  }
  return Float32Array.from(sizes).sort()[Math.floor(share * sizes.length)];
}

/**
 * The priors of a `NetworkObjective` that a fold's training events support. They go to the odds at which a usual signal event
 * weighs as much as a light background event.
 */
export function priorCountFor(data: TrainingSet, fold: number): number {
  const lightness = weightQuantile(data, fold, 1, 0.5) / weightQuantile(data, fold, 0, 0.25);
  const steps = Math.floor(Math.log(lightness) / Math.log(ODDS_STEP)) || 0;
  return Math.min(Math.max(steps + 1, 1), MOST_PRIORS);
}

/**
 * The cross-entropy, summed over ever rarer signals: prior odds of 1, e⁻², e⁻⁴ and so on. Every term is least at the
 * true ln(p_signal / p_background), so the sum is too, but a term with a rare signal attends to the purest region.
 * That region sets a limit, and its few background events hardly count at even odds.
 */
export class NetworkObjective {
  readonly isCrossEntropy: boolean;
  readonly #priors: number[];
  /** 1/√prior, which keeps a rare signal's term from vanishing. */
  readonly #emphases: number[];

  constructor(priorCount = 1) {
    this.isCrossEntropy = priorCount === 1;
    this.#priors = Array.from({ length: priorCount }, (_, index) => ODDS_STEP ** -index);
    this.#emphases = this.#priors.map((prior) => 1 / Math.sqrt(prior));
  }

  /** The derivative of one event's weighted loss by its logit. */
  slope(label: number, weight: number, logit: number): number {
    if (weight < 0 && (label ? -logit : logit) > NEGATIVE_REACH) return 0;
    const odds = oddsOf(logit);
    let total = 0;
    for (let term = 0; term < this.#priors.length; term++) {
      const prior = this.#priors[term];
      total += (this.#emphases[term] * prior) / (1 + prior * odds);
    }
    return weight * total * ((1 - label) * odds - label);
  }

  /** Each event's part in the weighted mean loss. */
  terms({ labels, weights }: Judged, logits: Float32Array): Float64Array {
    const terms = new Float64Array(labels.length);
    const total = sum(weights);
    if (total <= 0) return terms.fill(Math.LN2 / labels.length);
    const scale = (2 * Math.LN2) / (this.#lossOf(0, 1) + this.#lossOf(1, 1)) / total;
    for (let at = 0; at < terms.length; at++)
      terms[at] = scale * weights[at] * this.#lossOf(labels[at], oddsOf(logits[at]));
    return terms;
  }

  /** The weighted mean loss, scaled to be ln 2 for a model that knows nothing. */
  loss(events: Judged, logits: Float32Array): number {
    return logits.length > 0 ? sum(this.terms(events, logits)) : Math.LN2;
  }

  #lossOf(label: number, odds: number): number {
    let total = 0;
    for (let term = 0; term < this.#priors.length; term++) {
      const prior = this.#priors[term];
      total += this.#emphases[term] * (label ? prior * Math.log1p(1 / (prior * odds)) : Math.log1p(prior * odds));
    }
    return total;
  }
}
