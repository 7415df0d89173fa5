import type { Curvature } from "./curvature.ts";
import { addScaled, dot } from "./vectors.ts";

const MOST_CORRECTIONS = 16;

export interface Iterate {
  x: Float64Array;
  gradient: Float64Array;
}

interface Correction {
  step: Float64Array;
  change: Float64Array;
  product: number;
  share: number;
}

/**
 * What a minimiser knows of a function's Hessian: an estimate taken at one point, and the secant corrections of
 * limited-memory BFGS (Nocedal, 1980) that make up for what it lacks.
 */
export class Metric {
  /** 1 for a variable that is held. Call `restrict` after a change. */
  readonly held: Uint8Array;
  readonly #size: number;
  readonly #curvature: Curvature;
  readonly #takenAt: Float64Array;
  readonly #way: Float64Array;
  readonly #corrections: Correction[];
  #count = 0;

  constructor(curvature: Curvature, size: number) {
    const vector = (): Float64Array => new Float64Array(size);
    this.held = new Uint8Array(size);
    this.#size = size;
    this.#curvature = curvature;
    this.#takenAt = vector().fill(Number.NaN);
    this.#way = vector();
    // In few dimensions further corrections only repeat the earlier ones.
    const length = Math.min(MOST_CORRECTIONS, size + 5);
    this.#corrections = Array.from({ length }, () => ({ step: vector(), change: vector(), product: 0, share: 0 }));
  }

  take(x: Float64Array): void {
    this.#curvature.take(x);
    this.#takenAt.set(x);
    this.restrict();
  }

  /** Leaves the held variables out, and drops the corrections. */
  restrict(): void {
    this.#curvature.factorise(this.held);
    this.#count = 0;
  }

  /** Puts every point out of reach until the next `take`. */
  forget(): void {
    this.#takenAt[0] = Number.NaN;
  }

  /** The squared distance from where the curvature was taken, in standard errors. */
  distanceTo(x: Float64Array): number {
    for (let i = 0; i < this.#size; i++) this.#way[i] = x[i] - this.#takenAt[i];
    return this.#curvature.squaredLength(this.#way);
  }

  /** Writes the Newton step for a gradient, by the two-loop recursion. */
  aim(gradient: Float64Array, direction: Float64Array): void {
    for (let i = 0; i < this.#size; i++) direction[i] = this.held[i] ? 0 : -gradient[i];
    for (let k = this.#count - 1; k >= 0; k--) {
      const correction = this.#corrections[k];
      correction.share = dot(correction.step, direction) / correction.product;
      addScaled(direction, -correction.share, correction.change);
    }
    this.#curvature.solve(direction);
    for (let k = 0; k < this.#count; k++) {
      const { step, change, product, share } = this.#corrections[k];
      addScaled(direction, share - dot(change, direction) / product, step);
    }
  }

  /** Learns from a step. It gives false if there is no room, or if the step shows no positive curvature. */
  correct(from: Iterate, to: Iterate): boolean {
    if (this.#count === this.#corrections.length) return false;
    const correction = this.#corrections[this.#count];
    for (let i = 0; i < this.#size; i++) {
      correction.step[i] = to.x[i] - from.x[i];
      correction.change[i] = this.held[i] ? 0 : to.gradient[i] - from.gradient[i];
    }
    correction.product = dot(correction.step, correction.change);
    if (correction.product > 0) this.#count++;
    return correction.product > 0;
  }
}
