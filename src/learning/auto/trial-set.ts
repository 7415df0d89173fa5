import { joinInto } from "../../events/rows.ts";
import type { Random } from "../../runtime/random.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import { gather } from "../indices.ts";
import type { TrainingSet } from "../learner.ts";
import { poolsOf } from "../network/sampling.ts";

/** Without early stopping no events are set aside, so the trial takes one in this many for its own validation. */
const VALIDATION_SPACING = 7;

/** One fold: `most` of the events that the first model trains on, and then a third as many that it stops on. */
export function makeTrialSet(given: TrainingSet, most: number, random: Random): TrainingSet {
  const data = given.validation.includes(1)
    ? given
    : { ...given, validation: given.validation.map((_, event) => Number(event % VALIDATION_SPACING === 0)) };
  const pools = poolsOf(data, 0);
  const training = pools.training.atMost(most, random);
  const validation = pools.validation.atMost(Math.round(most / 3), random);
  const count = training.events.length + validation.events.length;
  const events = joinInto(new Uint32Array(count), [training.events, validation.events]);
  return {
    features: data.features.map((column) => gather(column, events, sharedArray(Float32Array, count))),
    labels: joinInto(sharedArray(Uint8Array, count), [training.labels, validation.labels]),
    weights: joinInto(sharedArray(Float32Array, count), [training.weights, validation.weights]),
    folds: sharedArray(Uint8Array, count).fill(1),
    foldCount: 1,
    validation: sharedArray(Uint8Array, count).fill(1, training.events.length),
  };
}
