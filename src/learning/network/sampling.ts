import { countBelow } from "../../numerics/vectors.ts";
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

export interface CompactDraws extends Draws {
  features: Float32Array[];
}

/** The same draws with features of their own, which are quicker to read again than scattered rows. */
export function compact(draws: Draws): CompactDraws {
  const { events } = draws;
  const features = draws.features.map((column) => pick(column, events));
  return { ...draws, features, events: events.map((_, at) => at) };
}

/** The events that one fold's model trains on, and those that it stops on. */
export function eventPoolsOf(data: TrainingSet, fold: number): Record<"training" | "validation", EventPool> {
  const { weights, folds, validation } = data;
  const [trained, judged] = [new Uint32Array(weights.length), new Uint32Array(weights.length)];
  let trainedCount = 0;
  let judgedCount = 0;
  for (let event = 0; event < weights.length; event++) {
    // Written and then kept or not, because a branch on the fold cannot be predicted.
    const isSeen = +(folds[event] !== fold) & +(weights[event] !== 0);
    trained[trainedCount] = event;
    judged[judgedCount] = event;
    trainedCount += isSeen & ~validation[event];
    judgedCount += isSeen & validation[event];
  }
  return {
    training: poolOfClasses(data, trained.subarray(0, trainedCount)),
    validation: poolOfClasses(data, judged.subarray(0, judgedCount)),
  };
}

function poolOfClasses(data: TrainingSet, events: Uint32Array): EventPool {
  const firstBackground = data.labels.indexOf(0, events[0]);
  const signalCount = firstBackground < 0 ? events.length : countBelow(events, firstBackground);
  const classes = [events.subarray(signalCount), events.subarray(0, signalCount)].map(
    (own) => new EventPool(data, own),
  );
  return new EventPool(data, events, classes);
}

/** Σw, and the sums of |w| to the powers ½, 1 and 2. */
function weightMoments(weights: Float32Array, events: Uint32Array): number[] {
  let signedSum = 0;
  let rootSum = 0;
  let sum = 0;
  let squareSum = 0;
  for (let at = 0; at < events.length; at++) {
    const size = Math.abs(weights[events[at]]);
    signedSum += weights[events[at]];
    rootSum += Math.sqrt(size);
    sum += size;
    squareSum += size * size;
  }
  return [signedSum, rootSum, sum, squareSum];
}

/**
 * Some events of a training set. They are drawn in proportion to √|weight| and keep the rest of
 * their weight. Drawn evenly, a few heavy events would jolt the training; drawn by weight, the light events that
 * describe a tail would never be seen.
 */
export class EventPool {
  readonly features: Features;
  /** In ascending order. */
  readonly events: Uint32Array;
  readonly count: number;
  /** (Σw)² / Σw². */
  readonly effectiveCount: number;
  /** The number of draws in which one of the events that carry the weight comes up once. */
  readonly period: number;
  /** Σ|w|. */
  readonly size: number;
  /** Its background and its signal, unless it is one of those. */
  readonly classes: readonly EventPool[];
  readonly #data: TrainingSet;
  readonly #moments: number[];

  constructor(data: TrainingSet, members: Uint32Array, classes: readonly EventPool[] = []) {
    this.features = data.features;
    this.#data = data;
    this.events = members;
    this.classes = classes;
    this.#moments =
      classes.length > 0
        ? classes[0].#moments.map((moment, at) => moment + classes[1].#moments[at])
        : weightMoments(data.weights, members);
    const [signedSum, rootSum, sum, squareSum] = this.#moments;
    this.count = this.events.length;
    this.effectiveCount = signedSum ** 2 / squareSum;
    this.period = rootSum / Math.sqrt(squareSum / sum);
    this.size = sum;
  }

  /** A systematic sample, in the order of the events: each is drawn within one of its expected number of times. */
  draw(count: number, random: Random): Draws {
    const { features, labels, weights } = this.#data;
    const members = this.events;
    const draws = emptyDraws(features, count);
    const [, rootSum] = this.#moments;
    const spacing = rootSum / count;
    const scale = rootSum / this.size;
    let ahead = spacing * random.uniform();
    for (let member = 0, at = 0; member < members.length; member++) {
      const event = members[member];
      const root = Math.sqrt(Math.abs(weights[event]));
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
    const events = this.events;
    return { features, events, labels: Uint8Array.from(pick(labels, events)), weights: pick(weights, events) };
  }
}
