import type { Numbers } from "../events/columns.ts";
import { joinInto } from "../events/rows.ts";
import type { Classes } from "../numerics/ranking.ts";
import { sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import { type Folding, foldsOf, validationOf } from "./folds.ts";
import type { TrainingSet } from "./learner.ts";

/** Events as a sample gives them: one array of `values` for each feature. */
export interface UnweightedEvents {
  values: readonly Numbers[];
  ids: Uint32Array;
}

/** Some of a class's events. Only the ratios of the weights within a class matter. */
export interface ClassPart extends UnweightedEvents {
  weights: Numbers;
  /** Multiplies the weights, to put several parts on one footing. By default, 1. */
  scale?: number;
}

export type TrainingClasses = Classes<readonly ClassPart[]>;

export const countEvents = (parts: readonly UnweightedEvents[]): number =>
  parts.reduce((count, part) => count + part.ids.length, 0);

/** Fills `target` with a class's weights, scaled to sum to `total`. */
export function normaliseInto<Target extends Numbers>(
  target: Target,
  parts: readonly Pick<ClassPart, "weights" | "scale">[],
  total: number,
): Target {
  const given = sum(parts.map(({ weights, scale = 1 }) => scale * sum(weights)));
  if (!(given > 0 && given < Infinity)) {
    throw new InputError(`A class's weights sum to ${given}, so it has no density to learn. Check its weight and cut.`);
  }
  let start = 0;
  for (const { weights, scale = 1 } of parts) {
    const factor = (scale / given) * total;
    for (let event = 0; event < weights.length; event++) target[start + event] = factor * weights[event];
    start += weights.length;
  }
  return target;
}

/** Refuses a class so small that some model would have none of it to train on. */
function requireEnoughEvents(
  { folds, validation, foldCount }: TrainingSet,
  name: string,
  from: number,
  to: number,
): void {
  for (let fold = 0; fold < foldCount; fold++) {
    let event = from;
    while (event < to && (folds[event] === fold || validation[event])) event++;
    if (event < to) continue;
    throw new InputError(`The ${name} has too few events (${to - from}) to train on. Add events or loosen its cut.`);
  }
}

/** The signal's events and then the background's, with the classes given equal weight. */
export function makeTrainingSet(
  { signal, background }: TrainingClasses,
  folding: Folding,
  validate: boolean,
): TrainingSet {
  const parts = [...signal, ...background];
  const [count, signalCount] = [countEvents(parts), countEvents(signal)];
  const bytes = (of: (ids: Uint32Array, folding: Folding) => Uint8Array): Uint8Array =>
    joinInto(
      sharedArray(Uint8Array, count),
      parts.map(({ ids }) => of(ids, folding)),
    );
  const data: TrainingSet = {
    features: parts[0].values.map((_, feature) => ({ pieces: parts.map(({ values }) => values[feature]) })),
    labels: sharedArray(Uint8Array, count).fill(1, 0, signalCount),
    weights: sharedArray(Float32Array, count),
    folds: folding.count > 1 ? bytes(foldsOf) : sharedArray(Uint8Array, count).fill(1),
    foldCount: folding.count,
    validation: validate ? bytes(validationOf) : sharedArray(Uint8Array, count),
  };
  requireEnoughEvents(data, "signal", 0, signalCount);
  requireEnoughEvents(data, "background", signalCount, count);
  normaliseInto(data.weights, signal, count / 2);
  normaliseInto(data.weights.subarray(signalCount), background, count / 2);
  return data;
}
