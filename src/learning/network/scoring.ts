import type { Features } from "../learner.ts";

export interface Scoring<Model> {
  models: readonly Model[];
  features: Features;
  folds: Uint8Array;
  /** Shared, and filled block by block. */
  logits: Float32Array;
}

const BLOCK = 65_536;

export const blockCount = (folds: Uint8Array): number => Math.ceil(folds.length / BLOCK);

/** The events of a block that this fold's model scores. */
export function heldOutIn(folds: Uint8Array, fold: number, block: number): Uint32Array {
  const end = Math.min((block + 1) * BLOCK, folds.length);
  const events = new Uint32Array(end - block * BLOCK);
  let count = 0;
  for (let event = block * BLOCK; event < end; event++) {
    events[count] = event;
    count += +(folds[event] === fold);
  }
  return events.subarray(0, count);
}
