import type { Random } from "../runtime/random.ts";

export function gather(source: ArrayLike<number>, events: Uint32Array, target: Float32Array): Float32Array {
  for (let row = 0; row < events.length; row++) target[row] = source[events[row]];
  return target;
}

export const pick = (source: ArrayLike<number>, events: Uint32Array): Float32Array =>
  gather(source, events, new Float32Array(events.length));

/** At most `most` of the indices below `count`, evenly spaced. */
export function evenlySpaced(count: number, most: number): Uint32Array {
  const indices = new Uint32Array(Math.min(count, most));
  for (let index = 0; index < indices.length; index++) indices[index] = (index * count) / indices.length;
  return indices;
}

export function permutation(count: number, random: Random): Uint32Array {
  const order = new Uint32Array(count);
  for (let placed = 1; placed < count; placed++) {
    const at = Math.floor(random.uniform() * (placed + 1));
    order[placed] = order[at];
    order[at] = placed;
  }
  return order;
}
