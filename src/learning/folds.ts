import { randomStream, scramble } from "../runtime/random.ts";
import { sharedArray } from "../runtime/shared-array.ts";

/** How events are dealt into folds. Only an event's id counts, so it has one fold in every sample. */
export interface Folding {
  seed: number;
  count: number;
}

/** The share of a model's events on which it stops early. */
const VALIDATION_SHARE = 0.15;
/** With this many events in the smaller class, half of them train as good a model as all would. */
const PLENTY_OF_EVENTS = 100_000;

/** More folds let each model see more of the events, and take longer. */
export const defaultFoldCount = (smallerClass: number): number => (smallerClass >= PLENTY_OF_EVENTS ? 2 : 4);

/** The whole part of `scale` times a uniform number, which is made from each id. */
function deal(ids: Uint32Array, salt: number, scale: number): Uint8Array {
  const dealt = sharedArray(Uint8Array, ids.length);
  const unit = scale / 2 ** 30;
  for (let event = 0; event < ids.length; event++) dealt[event] = (scramble(ids[event] ^ salt) >>> 2) * unit;
  return dealt;
}

/** The fold that holds each event out. */
export const foldsOf = (ids: Uint32Array, { seed, count }: Folding): Uint8Array =>
  deal(ids, randomStream(seed, "folds").uint32() | 0, count);

/** 1 for the events that no model trains on, so that they can tell it when to stop. */
export const validationOf = (ids: Uint32Array, { seed }: Folding): Uint8Array =>
  deal(ids, randomStream(seed, "validation").uint32() | 0, 1 / (1 - VALIDATION_SHARE));
