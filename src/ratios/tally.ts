import { normalise, type Shares } from "./shares.ts";

/** Two components, or one and the equal mixture. */
export interface Pair {
  first: number;
  second?: number;
}

/**
 * Gathers Σⱼ pⱼ/pᵢ for each component i. Its inverse is the term of Cranmer's decomposition (arXiv:1506.02169) for a
 * denominator with equal weights. Taking every ratio through that one mixture keeps the real weights out of all
 * divisions, so they may be zero or negative.
 */
export class Tally {
  readonly #sums: Float32Array;
  readonly #size: number;
  /** The term j = i, which the ratio to the equal mixture holds already. */
  #ownTerm = 0;

  constructor(events: number, componentCount: number) {
    this.#sums = new Float32Array(events * componentCount);
    this.#size = componentCount;
  }

  add({ first, second }: Pair, logRatios: Float32Array): void {
    const [sums, size] = [this.#sums, this.#size];
    if (second !== undefined) this.#ownTerm = 1;
    for (let event = 0; event < logRatios.length; event++) {
      const ratio = Math.exp(logRatios[event]);
      sums[event * size + first] += 1 / ratio;
      if (second !== undefined) sums[event * size + second] += ratio;
    }
  }

  shares(): Shares {
    const sums = this.#sums;
    for (let at = 0; at < sums.length; at++) sums[at] = 1 / (this.#ownTerm + sums[at]);
    return normalise(sums, this.#size);
  }
}
