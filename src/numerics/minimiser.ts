import { type CurvatureSource, curvatureOf } from "./curvature.ts";
import { type Iterate, Metric } from "./metric.ts";
import { dot } from "./vectors.ts";

export interface Objective extends CurvatureSource {
  /** The value at `x`, which is Infinity where `x` is not allowed. It also writes the gradient. */
  value(x: Float64Array, gradient: Float64Array): number;
}

/** Bounds may be infinite. Equal bounds fix a variable. */
export interface Bounds {
  lower: Float64Array;
  upper: Float64Array;
}

const MOST_ITERATIONS = 3000;
const MOST_BACKTRACKS = 40;
const SUFFICIENT_DECREASE = 1e-4;
/** Where rounding stops all progress, a minimum is accepted if no more than this is left to gain. */
const STALLED_GAIN = 1e-5;
/** The curvature of an earlier fit serves again within this squared distance, in standard errors. */
const NEARBY = 30;
/** After a step whose value misses its promise by more than this, the curvature is taken afresh. */
const MOST_MISS = 1;
/** A search is taken to gain no more than this many times what its next step promises. */
const MOST_SURPRISE = 10;

/**
 * Minimises a negative log-likelihood within bounds. Newton steps on the objective's curvature make it blind to the
 * variables' scales. It allocates nothing as it runs, so one instance serves many fits.
 */
export class Minimiser {
  /** The Newton step from where the latest search ended, and the fall in the value that it promises. */
  readonly step: Float64Array;
  gain = 0;
  readonly #objective: Objective;
  readonly #metric: Metric;
  readonly #here: Iterate;
  readonly #before: Iterate;
  readonly #isAbsolute: boolean;
  #value = Number.NaN;

  /** With `isAbsolute` the tolerance is never relative, as suits a minimum that may be flatter than a parabola. */
  constructor(objective: Objective, size: number, isAbsolute = false) {
    this.#isAbsolute = isAbsolute;
    this.#objective = objective;
    this.#metric = new Metric(curvatureOf(objective, size), size);
    this.step = new Float64Array(size);
    this.#here = { x: new Float64Array(size), gradient: new Float64Array(size) };
    this.#before = { x: new Float64Array(size), gradient: new Float64Array(size) };
  }

  /**
   * Moves `x` to the minimum and gives the value there: Infinity if the start is not allowed, and undefined if the
   * search failed. `tolerance` is on the value, and is relative where that is below 1. `unchanged` says that the
   * objective is that of the previous call, so that its curvature may serve again. A search that has no hope of
   * coming below `ceiling` ends early.
   */
  minimise(
    x: Float64Array,
    bounds: Bounds,
    tolerance = 1e-9,
    unchanged = false,
    ceiling = Infinity,
  ): number | undefined {
    const metric = this.#metric;
    this.#here.x = x;
    for (let i = 0; i < x.length; i++) x[i] = Math.min(bounds.upper[i], Math.max(bounds.lower[i], x[i]));
    this.#value = this.#objective.value(x, this.#here.gradient);
    if (!unchanged) metric.forget();
    if (this.#value === Infinity) return Infinity;
    let fresh = !(unchanged && metric.distanceTo(x) < NEARBY);
    for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
      const changed = this.#holdAtBounds(bounds);
      if (!metric.held.includes(0)) {
        metric.forget();
        this.step.fill(0);
        this.gain = 0;
        return this.#value;
      }
      if (fresh) metric.take(x);
      else if (changed) metric.restrict();
      const gain = this.#aim(bounds);
      this.gain = gain;
      const size = Math.abs(this.#value);
      if (gain <= tolerance * (this.#isAbsolute ? 1 : Math.min(1, size)) + 1e-14 * size + 1e-26) return this.#value;
      if (iteration > 1 && this.#value - MOST_SURPRISE * gain > ceiling) return this.#value;
      const promised = this.#value - gain;
      const moved = this.#searchLine(bounds, 2 * gain);
      if (!moved && fresh) return gain < STALLED_GAIN * (1 + 1e-4 * size) ? this.#value : undefined;
      const isMisled = Math.abs(this.#value - promised) > MOST_MISS;
      fresh = !moved || isMisled || (changed && iteration > 1) || !metric.correct(this.#before, this.#here);
    }
    return undefined;
  }

  /** Holds the variables that the gradient presses against a bound, and tells whether that set has changed. */
  #holdAtBounds({ lower, upper }: Bounds): boolean {
    const { x, gradient } = this.#here;
    const { held } = this.#metric;
    let changed = false;
    for (let i = 0; i < x.length; i++) {
      const pressed = (x[i] <= lower[i] && gradient[i] >= 0) || (x[i] >= upper[i] && gradient[i] <= 0) ? 1 : 0;
      if (pressed !== held[i]) changed = true;
      held[i] = pressed;
    }
    return changed;
  }

  /** Sets the direction, holding any variable that it would carry through its bound, and gives the expected gain. */
  #aim(bounds: Bounds): number {
    const { x, gradient } = this.#here;
    const direction = this.step;
    this.#metric.aim(gradient, direction);
    for (let i = 0; i < x.length; i++) {
      if ((x[i] <= bounds.lower[i] && direction[i] < 0) || (x[i] >= bounds.upper[i] && direction[i] > 0)) {
        this.#metric.held[i] = 1;
        this.#metric.restrict();
        return this.#aim(bounds);
      }
    }
    return -dot(gradient, direction) / 2;
  }

  /** Backtracks from the full step, or from the first bound in its way, until the value falls enough. */
  #searchLine({ lower, upper }: Bounds, descent: number): boolean {
    const { x, gradient } = this.#here;
    const direction = this.step;
    const origin = this.#before.x;
    let length = 1;
    for (let i = 0; i < x.length; i++) {
      origin[i] = x[i];
      this.#before.gradient[i] = gradient[i];
      if (lower[i] === -Infinity && upper[i] === Infinity) continue;
      // Slightly past the bound, so that rounding cannot leave the variable just short of it.
      const room = (((direction[i] < 0 ? lower[i] : upper[i]) - x[i]) / direction[i]) * (1 + 1e-12);
      if (direction[i] !== 0 && room < length) length = room;
    }
    for (let backtrack = 0; backtrack < MOST_BACKTRACKS; backtrack++) {
      for (let i = 0; i < x.length; i++) {
        const moved = origin[i] + length * direction[i];
        x[i] = moved >= lower[i] && moved <= upper[i] ? moved : Math.min(upper[i], Math.max(lower[i], moved));
      }
      const value = this.#objective.value(x, gradient);
      const rise = value - this.#value;
      // A first step that only lands on a nearby bound may gain less than rounding can show.
      const allowance = backtrack === 0 && length < 1 ? 1e-13 * Math.abs(value) : 0;
      if (value < Infinity && rise < allowance - SUFFICIENT_DECREASE * length * descent) {
        this.#value = value;
        return true;
      }
      const toParabolaMinimum = (length * descent) / (2 * (rise + length * descent));
      length *= toParabolaMinimum > 0.1 ? Math.min(0.5, toParabolaMinimum) : 0.1;
    }
    x.set(origin);
    this.#objective.value(x, gradient);
    return false;
  }
}
