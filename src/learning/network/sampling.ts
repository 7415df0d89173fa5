import type { Random } from "../../runtime/random.ts";
import { pick } from "../indices.ts";
import type { Features, TrainingSet } from "../learner.ts";

/** Rows of some features, a few perhaps repeated, with the weights that make them stand for their pool. */
export interface Draws {
  features: Features;
  events: Uint32Array;
  labels: Uint8Array;
  weights: Float32Array;
}

export const emptyDraws = (features: Features, count: number): Draws => ({
  features,
  events: new Uint32Array(count),
  labels: new Uint8Array(count),
  weights: new Float32Array(count),
});

/** The same draws with features of their own, which are quicker to read again than scattered rows. */
export function compact(draws: Draws): Draws {
  const { events } = draws;
  const features = draws.features.map((column) => pick(column, events));
  return { ...draws, features, events: events.map((_, at) => at) };
}

/**
 * The events that one fold's model trains or stops on. They are drawn in proportion to √|weight| and keep the rest of
 * their weight. Drawn evenly, a few heavy events would jolt the training; drawn by weight, the light events that
 * describe a tail would never be seen.
 */
export class Pool {
  readonly count: number;
  /** (Σ|w|)² / Σw². */
  readonly effectiveCount: number;
  /** The number of draws in which one of the events that carry the weight comes up once. */
  readonly period: number;
  readonly #data: TrainingSet;
  readonly #fold: number;
  readonly #validation: number;
  readonly #rootSum: number;
  readonly #sum: number;

  constructor(data: TrainingSet, fold: number, role: "training" | "validation") {
    this.#data = data;
    this.#fold = fold;
    this.#validation = Number(role === "validation");
    const [count, rootSum, sum, squareSum] = this.#moments();
    this.count = count;
    this.effectiveCount = sum ** 2 / squareSum;
    this.period = rootSum / Math.sqrt(squareSum / sum);
    this.#rootSum = rootSum;
    this.#sum = sum;
  }

  /** A systematic sample, in the order of the events: each is drawn within one of its expected number of times. */
  draw(count: number, random: Random): Draws {
    const { features, labels, weights } = this.#data;
    const draws = emptyDraws(features, count);
    const spacing = this.#rootSum / count;
    const scale = this.#rootSum / this.#sum;
    let ahead = spacing * random.uniform();
    for (let event = 0, at = 0; event < weights.length; event++) {
      const root = Math.sqrt(this.#size(event));
      for (ahead -= root; ahead < 0 && at < count; ahead += spacing) {
        draws.events[at] = event;
        draws.labels[at] = labels[event];
        draws.weights[at++] = scale * (weights[event] / root);
      }
    }
    return draws;
  }

  /** All the events or, if there are more than `most`, a sample of that many. */
  atMost(most: number, random: Random): Draws {
    if (this.count > most) return this.draw(most, random);
    const { features, labels, weights } = this.#data;
    const draws = emptyDraws(features, this.count);
    for (let event = 0, at = 0; at < this.count; event++) {
      if (this.#size(event) === 0) continue;
      draws.events[at] = event;
      draws.labels[at] = labels[event];
      draws.weights[at++] = weights[event];
    }
    return draws;
  }

  /** The sums of |w| to the powers 0, ½, 1 and 2. */
  #moments(): Float64Array {
    const sums = new Float64Array(4);
    for (let event = 0; event < this.#data.weights.length; event++) {
      const size = this.#size(event);
      sums[0] += +(size > 0);
      sums[1] += Math.sqrt(size);
      sums[2] += size;
      sums[3] += size * size;
    }
    return sums;
  }

  /** |weight|, or 0 outside the pool. A product, because a branch on the fold cannot be predicted. */
  #size(event: number): number {
    const { weights, folds, validation } = this.#data;
    return Math.abs(weights[event]) * (+(folds[event] !== this.#fold) & +(validation[event] === this.#validation));
  }
}
