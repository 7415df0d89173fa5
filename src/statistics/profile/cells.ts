import { constraintDeviance, poissonDeviance } from "./deviance.ts";
import type { CellFactor, Layout } from "./layout.ts";

/** A variation may drive an empty cell's mean below zero. It then counts as zero, rounded off over this many events. */
const CLIP_WIDTH = 0.01;
/** Stands for an auxiliary count of zero, which would put a kink in the solution. */
const LEAST_AUXILIARY = 1e-7;
/** An empty cell has no curvature. This share of a filled cell's keeps a Newton step finite. */
const EMPTY_CURVATURE = 1e-3;
const MOST_STEPS = 100;

/**
 * The Poisson terms of all cells, each minimised over its own factors. A cell's mean is ν = rest + Σ γₖ bₖ. As Barlow
 * and Beeston (1993) found, at the minimum every γₖ follows from the one number t = 1 − n/ν, the slope of the term.
 * Arrays are indexed as the data are: a cell's own place is for the rest, and a factor's datum for that factor.
 */
export class Cells {
  /** The rest of each cell, and the yield bₖ under each factor. The caller fills it. */
  readonly amounts: Float64Array;
  /** γₖ, and 1 for the rest. */
  readonly factors: Float64Array;
  /** The slope of the deviance in each amount. */
  readonly slopes: Float64Array;
  readonly means: Float64Array;
  readonly #factorsOf: CellFactor[][];
  /** −dν/dt, as of the latest `#meanAt`. */
  #give = Number.NaN;

  constructor({ dataSize, cellCount, cellFactors }: Layout) {
    this.amounts = new Float64Array(dataSize);
    this.factors = new Float64Array(dataSize).fill(1);
    this.slopes = new Float64Array(dataSize);
    this.means = new Float64Array(cellCount);
    this.#factorsOf = cellFactors;
  }

  /** Solves every cell, and gives the sum of their deviances with those of their factors' constraints. */
  solve(data: Float64Array): number {
    const { amounts, factors, slopes, means } = this;
    let total = 0;
    for (let cell = 0; cell < means.length; cell++) {
      const count = data[cell];
      const own = this.#factorsOf[cell];
      if (own.length === 0) means[cell] = amounts[cell];
      else if (count > 0) this.#solveFilled(cell, data);
      else this.#solveEmpty(cell, data);
      const mean = means[cell];
      const slope = count > 0 ? 1 - count / mean : Math.max(0, Math.min(1, 1 + mean / CLIP_WIDTH));
      total += count > 0 || mean >= 0 ? poissonDeviance(count, mean) : (CLIP_WIDTH / 2) * (slope * slope - 1);
      slopes[cell] = slope;
      for (let k = 0; k < own.length; k++) {
        const { datum } = own[k];
        slopes[datum] = slope * factors[datum];
        total += constraintDeviance(own[k], data[datum] || LEAST_AUXILIARY, factors[datum]);
      }
    }
    return total;
  }

  /** The variance of a cell factor under its constraint alone, as of the latest `solve`. */
  priorVariance({ datum, gaussian, scale }: CellFactor, data: Float64Array): number {
    const factor = this.factors[datum];
    if (gaussian) return factor > 0 ? scale * scale : 0;
    return (factor * factor) / Math.max(LEAST_AUXILIARY, data[datum]);
  }

  /** The second derivative of a cell's solved deviance in its mean, as of the latest `solve`. */
  curvature(cell: number, data: Float64Array): number {
    const mean = this.means[cell];
    if (data[cell] === 0 && mean >= 0) return EMPTY_CURVATURE / (1 + mean);
    if (data[cell] === 0 && mean <= -CLIP_WIDTH) return 0;
    let variance = data[cell] === 0 ? CLIP_WIDTH : (mean * mean) / data[cell];
    for (const factor of this.#factorsOf[cell]) {
      const lever = Math.max(0, this.amounts[factor.datum]);
      variance += lever * lever * this.priorVariance(factor, data);
    }
    return 1 / variance;
  }

  /** Sets a cell's factors and mean for the slope t. A factor on a negative yield stays at its measured value. */
  #meanAt(cell: number, data: Float64Array, t: number, leastFactor = 0): number {
    const own = this.#factorsOf[cell];
    let mean = this.amounts[cell];
    let give = 0;
    for (let k = 0; k < own.length; k++) {
      const { datum, gaussian, scale } = own[k];
      const amount = this.amounts[datum];
      const lever = Math.max(amount, 0);
      let factor: number;
      if (gaussian) {
        factor = Math.max(leastFactor, data[datum] - t * lever * scale * scale);
        if (factor > leastFactor) give += lever * lever * scale * scale;
      } else {
        const inverse = 1 / (scale + t * lever);
        factor = (data[datum] > 0 ? data[datum] : LEAST_AUXILIARY) * inverse;
        give += lever * lever * factor * inverse;
      }
      this.factors[datum] = factor;
      mean += factor * amount;
    }
    this.#give = give;
    this.means[cell] = mean;
    return mean;
  }

  /** Solves (1 − t) ν(t) = n. The left side is convex and falling, so Newton's steps from below cannot overshoot. */
  #solveFilled(cell: number, data: Float64Array): void {
    const count = data[cell];
    const measured = this.#meanAt(cell, data, 0, -Infinity);
    const give = this.#give;
    if (give === 0 && measured <= 0) return;
    // The root for the tangent of ν(t), which is exact for Gaussian constraints unless a factor reaches zero.
    const gap = measured - give;
    let t = (2 * (measured - count)) / (measured + give + Math.sqrt(gap * gap + 4 * count * give));
    if (t < 0) t = Math.max(t, this.#clearOfPoles(cell, data));
    for (let step = 0; step < MOST_STEPS; step++) {
      const mean = this.#meanAt(cell, data, t);
      const excess = (1 - t) * mean - count;
      const next = t + excess / (mean + (1 - t) * this.#give);
      if (!(excess * excess > 1e-14 * count && next > t)) return;
      t = next;
    }
  }

  /** A t below the root at which every Poisson-constrained factor is still finite. */
  #clearOfPoles(cell: number, data: Float64Array): number {
    const own = this.#factorsOf[cell];
    let needed = data[cell] + Math.abs(this.amounts[cell]);
    for (let k = 0; k < own.length; k++) needed += Math.abs(this.amounts[own[k].datum] * this.factors[own[k].datum]);
    let least = -Infinity;
    for (let k = 0; k < own.length; k++) {
      const { datum, gaussian, scale } = own[k];
      if (gaussian || this.amounts[datum] <= 0) continue;
      least = Math.max(least, Math.max(LEAST_AUXILIARY, data[datum]) / needed - scale / this.amounts[datum]);
    }
    return least;
  }

  /** With no events t is 1, unless the mean is then negative: there ν(t) = (t − 1) × the clip's width. */
  #solveEmpty(cell: number, data: Float64Array): void {
    if (this.#meanAt(cell, data, 1) >= 0) return;
    for (let step = 0, t = 0; step < MOST_STEPS; step++) {
      const excess = this.#meanAt(cell, data, t) + (1 - t) * CLIP_WIDTH;
      if (excess < 1e-13) return;
      t += excess / (CLIP_WIDTH + this.#give);
    }
  }
}
