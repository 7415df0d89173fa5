import { createHash } from "node:crypto";

const rotate = (bits: number, by: number): number => (bits << by) | (bits >>> (32 - by));

/** The two multiplications of MurmurHash3's finaliser. They map 32-bit integers one to one, and mix the high bits well. */
export function scramble(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  return Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
}

/** xoshiro128** (Blackman and Vigna, 2018). */
export class Random {
  readonly #state: Int32Array;
  #spareNormal = Number.NaN;

  constructor(state: Int32Array) {
    this.#state = state;
  }

  uint32(): number {
    const state = this.#state;
    const result = Math.imul(rotate(Math.imul(state[1], 5), 7), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 11);
    return result >>> 0;
  }

  /** Uniform on the open interval (0, 1). */
  uniform(): number {
    return (this.uint32() + 0.5) / 2 ** 32;
  }

  /** A unit normal, by Marsaglia's polar method. */
  normal(): number {
    const spare = this.#spareNormal;
    if (!Number.isNaN(spare)) {
      this.#spareNormal = Number.NaN;
      return spare;
    }
    for (;;) {
      const u = 2 * this.uniform() - 1;
      const v = 2 * this.uniform() - 1;
      const radiusSquared = u * u + v * v;
      if (radiusSquared >= 1) continue;
      const stretch = Math.sqrt((-2 * Math.log(radiusSquared)) / radiusSquared);
      this.#spareNormal = v * stretch;
      return u * stretch;
    }
  }
}

/**
 * An independent stream for each purpose, so that neither the order of work nor the thread count changes a result.
 * Making one costs a few microseconds: key it by block of events or toys, not by event.
 */
export function randomStream(seed: number, ...purpose: (string | number)[]): Random {
  const digest = createHash("sha256")
    .update(JSON.stringify([seed, ...purpose]))
    .digest();
  return new Random(Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset)));
}
