import { factorise, solveFactorised } from "./cholesky.ts";
import { addScaled, dot } from "./vectors.ts";

export interface Objective {
  /** The value at `x`, which is Infinity where `x` is not allowed. It also writes the gradient. */
  value(x: Float64Array, gradient: Float64Array): number;
  /**
   * Adds to the lower triangle of `matrix` (zeroed, by rows) a positive semi-definite estimate of the Hessian, such
   * as the Fisher information. `x` is always that of the latest call of `value`.
   */
  curvature(x: Float64Array, matrix: Float64Array): void;
}

/** Bounds may be infinite. Equal bounds fix a variable. */
export interface Bounds {
  lower: Float64Array;
  upper: Float64Array;
}

const MOST_ITERATIONS = 500;
const MOST_BACKTRACKS = 40;
/** The curvature is taken afresh after this many secant corrections. */
const MOST_CORRECTIONS = 8;
const SUFFICIENT_DECREASE = 1e-4;
/** Where rounding stops all progress, a minimum is accepted if no more than this is left to gain. */
const STALLED_GAIN = 1e-5;

/**
 * Minimises a negative log-likelihood within bounds. Newton steps on the objective's curvature make it blind to the
 * variables' scales, and BFGS corrections (Nocedal, 1980) make up for what that estimate lacks. It allocates
 * nothing as it runs, so one instance serves many fits.
 */
export class Minimiser {
  readonly #objective: Objective;
  readonly #size: number;
  readonly #gradient: Float64Array;
  readonly #direction: Float64Array;
  readonly #origin: Float64Array;
  readonly #factor: Float64Array;
  /** 1 for a variable that is held at a bound. */
  readonly #held: Uint8Array;
  readonly #corrections: { step: Float64Array; change: Float64Array; product: number; share: number }[];
  #correctionCount = 0;
  #value = Number.NaN;

  constructor(objective: Objective, size: number) {
    const vector = (): Float64Array => new Float64Array(size);
    this.#objective = objective;
    this.#size = size;
    this.#gradient = vector();
    this.#direction = vector();
    this.#origin = vector();
    this.#factor = new Float64Array(size * size);
    this.#held = new Uint8Array(size);
    this.#corrections = Array.from({ length: MOST_CORRECTIONS }, () => ({
      step: vector(),
      change: vector(),
      product: 0,
      share: 0,
    }));
  }

  /**
   * Moves `x` to the minimum and gives the value there: Infinity if the start is not allowed, and undefined if the
   * search failed. `tolerance` is on the value, and is relative where that is below 1.
   */
  minimise(x: Float64Array, bounds: Bounds, tolerance = 1e-9): number | undefined {
    for (let i = 0; i < x.length; i++) x[i] = Math.min(bounds.upper[i], Math.max(bounds.lower[i], x[i]));
    this.#value = this.#objective.value(x, this.#gradient);
    if (this.#value === Infinity) return Infinity;
    let stale = true;
    for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
      const fresh: boolean = this.#holdAtBounds(x, bounds) || stale;
      if (!this.#held.includes(0)) return this.#value;
      if (fresh) this.#takeCurvature(x);
      this.#aim();
      while (this.#holdBlocked(x, bounds)) {
        this.#takeCurvature(x);
        this.#aim();
      }
      const gain = -dot(this.#gradient, this.#direction) / 2;
      const size = Math.abs(this.#value);
      if (gain <= tolerance * Math.min(1, size) + 1e-14 * size + 1e-26) return this.#value;
      const moved = this.#searchLine(x, bounds, 2 * gain);
      if (!moved && fresh) return gain < STALLED_GAIN * (1 + 1e-4 * size) ? this.#value : undefined;
      stale = !moved || !this.#keepCorrection();
    }
    return undefined;
  }

  /** Holds the variables that the gradient presses against a bound, and tells whether that set has changed. */
  #holdAtBounds(x: Float64Array, { lower, upper }: Bounds): boolean {
    let changed = false;
    for (let i = 0; i < x.length; i++) {
      const slope = this.#gradient[i];
      const held = (x[i] <= lower[i] && slope >= 0) || (x[i] >= upper[i] && slope <= 0) ? 1 : 0;
      if (held !== this.#held[i]) changed = true;
      this.#held[i] = held;
    }
    return changed;
  }

  /** Holds one variable that the direction would carry through the bound that it rests on, if there is one. */
  #holdBlocked(x: Float64Array, { lower, upper }: Bounds): boolean {
    for (let i = 0; i < x.length; i++) {
      if ((x[i] <= lower[i] && this.#direction[i] < 0) || (x[i] >= upper[i] && this.#direction[i] > 0)) {
        this.#held[i] = 1;
        return true;
      }
    }
    return false;
  }

  #takeCurvature(x: Float64Array): void {
    const size = this.#size;
    const matrix = this.#factor.fill(0);
    this.#objective.curvature(x, matrix);
    for (let i = 0; i < size; i++) {
      if (!this.#held[i]) continue;
      for (let k = 0; k < size; k++) matrix[i * size + k] = matrix[k * size + i] = 0;
    }
    factorise(matrix, size);
    this.#correctionCount = 0;
  }

  /** The two-loop recursion of limited-memory BFGS, around the factorised curvature. */
  #aim(): void {
    const direction = this.#direction;
    for (let i = 0; i < this.#size; i++) direction[i] = this.#held[i] ? 0 : -this.#gradient[i];
    for (let k = this.#correctionCount - 1; k >= 0; k--) {
      const correction = this.#corrections[k];
      correction.share = dot(correction.step, direction) / correction.product;
      addScaled(direction, -correction.share, correction.change);
    }
    solveFactorised(this.#factor, this.#size, direction);
    for (let k = 0; k < this.#correctionCount; k++) {
      const { step, change, product, share } = this.#corrections[k];
      addScaled(direction, share - dot(change, direction) / product, step);
    }
  }

  /** Backtracks from the full step, or from the first bound in its way, and records the step that it takes. */
  #searchLine(x: Float64Array, { lower, upper }: Bounds, descent: number): boolean {
    const [direction, origin, gradient] = [this.#direction, this.#origin, this.#gradient];
    const { step, change } = this.#corrections[this.#correctionCount];
    let length = 1;
    for (let i = 0; i < x.length; i++) {
      origin[i] = x[i];
      change[i] = gradient[i];
      // Slightly past the bound, so that rounding cannot leave the variable just short of it.
      const room = (((direction[i] < 0 ? lower[i] : upper[i]) - x[i]) / direction[i]) * (1 + 1e-12);
      if (direction[i] !== 0 && room < length) length = room;
    }
    for (let backtrack = 0; backtrack < MOST_BACKTRACKS; backtrack++) {
      for (let i = 0; i < x.length; i++) {
        x[i] = Math.min(upper[i], Math.max(lower[i], origin[i] + length * direction[i]));
      }
      const value = this.#objective.value(x, gradient);
      const rise = value - this.#value;
      // A first step that only lands on a nearby bound may gain less than rounding can show.
      const allowance = backtrack === 0 && length < 1 ? 1e-13 * Math.abs(value) : 0;
      if (value < Infinity && rise < allowance - SUFFICIENT_DECREASE * length * descent) {
        this.#value = value;
        for (let i = 0; i < x.length; i++) {
          step[i] = x[i] - origin[i];
          change[i] = this.#held[i] ? 0 : gradient[i] - change[i];
        }
        return true;
      }
      const toParabolaMinimum = (length * descent) / (2 * (rise + length * descent));
      length *= toParabolaMinimum > 0.1 ? Math.min(0.5, toParabolaMinimum) : 0.1;
    }
    x.set(origin);
    this.#objective.value(x, gradient);
    return false;
  }

  /** Keeps the latest step as a correction, unless there is no room or it shows no positive curvature. */
  #keepCorrection(): boolean {
    const correction = this.#corrections[this.#correctionCount];
    correction.product = dot(correction.step, correction.change);
    if (!(correction.product > 0) || this.#correctionCount + 1 === MOST_CORRECTIONS) return false;
    this.#correctionCount++;
    return true;
  }
}
