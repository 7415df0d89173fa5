import { areCopies, roundingOf } from "../../events/expressions/fingerprint.ts";
import { scramble } from "../../runtime/random.ts";
import { countEvents, type UnweightedEvents } from "../training-set.ts";

/**
 * A random few of the events that a model was trained on, known by their features. An event's fold follows from its
 * file and row, so in a converted, merged or skimmed copy it would be scored by a model that has learned it.
 */
export interface TrainingRecord {
  /** The record covers the events whose hashes are below this. */
  below: number;
  /** The hashes that exactly one event has, and those events' ids. */
  hashes: Uint32Array;
  ids: Uint32Array;
  /** How many hashes exactly two events have, which measures how often features agree by chance. */
  pairs: number;
}

/** Enough to find a copy of 1% of the training events. */
const RECORDED_EVENTS = 4096;

function hashesOf({ values, ids }: UnweightedEvents): Uint32Array {
  const rounded = roundingOf(values.length);
  const hashes = new Uint32Array(ids.length);
  for (const column of values) {
    for (let event = 0; event < hashes.length; event++)
      hashes[event] = scramble(hashes[event] ^ rounded(column[event]));
  }
  return hashes;
}

function recordBelow(below: number, parts: readonly UnweightedEvents[]): TrainingRecord {
  const idsByHash = new Map<number, Set<number>>();
  for (const part of parts) {
    const hashes = hashesOf(part);
    for (let event = 0; event < hashes.length; event++) {
      if (hashes[event] >= below) continue;
      const ids = idsByHash.get(hashes[event]) ?? new Set();
      // Only one, two and many are told apart. An event that several samples hold counts once.
      if (ids.size < 3) idsByHash.set(hashes[event], ids.add(part.ids[event]));
    }
  }
  const lone = [...idsByHash].filter(([, ids]) => ids.size === 1);
  return {
    below,
    hashes: Uint32Array.from(lone, ([hash]) => hash),
    ids: Uint32Array.from(lone, ([, [id]]) => id),
    pairs: [...idsByHash.values()].filter((ids) => ids.size === 2).length,
  };
}

export const recordTraining = (parts: readonly UnweightedEvents[]): TrainingRecord =>
  recordBelow(2 ** 32 * Math.min(1, RECORDED_EVENTS / countEvents(parts)), parts);

/** Whether some of these events were trained on under other ids. */
export function holdsCopies(trained: TrainingRecord, events: UnweightedEvents): boolean {
  const own = recordBelow(trained.below, [events]);
  const trainedIds = new Map(Array.from(trained.hashes, (hash, index) => [hash, trained.ids[index]]));
  const copies = own.hashes.filter((hash, index) => (trainedIds.get(hash) ?? own.ids[index]) !== own.ids[index]).length;
  return areCopies(copies, [trained.pairs, own.pairs]);
}
