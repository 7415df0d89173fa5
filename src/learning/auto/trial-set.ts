import { joinInto } from "../../events/rows.ts";
import type { Random } from "../../runtime/random.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import { gather } from "../indices.ts";
import type { TrainingSet } from "../learner.ts";
import { poolOf } from "../network/sampling.ts";

/** A trial trains on this share of what a fold's model would, or on so many events if that is more. */
const [TRIAL_SHARE, LEAST_TRIAL_EVENTS] = [1 / 16, 30_000];
/** Without early stopping no events are set aside, so the trial takes one in this many for its own validation. */
const VALIDATION_SPACING = 7;

/** A one-fold sample of the events that the first fold's model learns from, with the validation events last. */
export function makeTrialSet(given: TrainingSet, random: Random): TrainingSet {
  const data = given.validation.includes(1)
    ? given
    : { ...given, validation: given.validation.map((_, event) => Number(event % VALIDATION_SPACING === 0)) };
  const pool = poolOf(data, 0, "training");
  const most = Math.round(Math.max(LEAST_TRIAL_EVENTS, TRIAL_SHARE * pool.count));
  const training = pool.atMost(most, random);
  const validation = poolOf(data, 0, "validation").atMost(Math.round(most / 3), random);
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
