import { type Bounds, Minimiser } from "../../numerics/minimiser.ts";
import { MU } from "./layout.ts";
import type { Likelihood } from "./likelihood.ts";

/** Fits a model's parameters to any data. Fits of the same data in a row are the quickest. */
export class Fitter {
  readonly likelihood: Likelihood;
  readonly #minimiser: Minimiser;
  readonly #bounds: Bounds;
  readonly #initial: Float64Array;
  readonly #tolerance: number;
  #data?: Float64Array;

  constructor(likelihood: Likelihood, tolerance = 1e-9) {
    this.likelihood = likelihood;
    this.#minimiser = new Minimiser(this.likelihood, this.likelihood.layout.parameters.length);
    this.#bounds = this.likelihood.bounds();
    this.#initial = this.likelihood.initial(0);
    this.#tolerance = tolerance;
  }

  /**
   * Moves `x` to the best fit with μ in the given range, and gives −ln L there. That is Infinity if the data are
   * impossible, and undefined if the fit fails both from `x` and from the nominal values.
   */
  fit(data: Float64Array, x: Float64Array, lowestMu: number, highestMu: number): number | undefined {
    const bounds = this.#bounds;
    const mu = x[MU];
    bounds.lower[MU] = lowestMu;
    bounds.upper[MU] = highestMu;
    const sameData = this.#data === data;
    this.#data = this.likelihood.data = data;
    const value = this.#minimiser.minimise(x, bounds, this.#tolerance, sameData);
    if (value !== undefined && value < Infinity) return value;
    x.set(this.#initial);
    x[MU] = mu;
    return this.#minimiser.minimise(x, bounds, this.#tolerance);
  }

  /** Runs fits with one parameter held at a value. */
  holding<Result>(parameter: number, value: number, fits: () => Result): Result {
    const { lower, upper } = this.#bounds;
    const before = [lower[parameter], upper[parameter]];
    lower[parameter] = upper[parameter] = value;
    const result = fits();
    [lower[parameter], upper[parameter]] = before;
    return result;
  }
}

const MOST_REACH = 5;

/** Writes a start for the fit at μ: on the line through two earlier fits or, if that is a long way, at the nearer. */
export function startOnLine(start: Float64Array, nearer: Float64Array, other: Float64Array, mu: number): void {
  const reach = (mu - nearer[MU]) / (nearer[MU] - other[MU]);
  const share = reach > -1 && reach < MOST_REACH ? reach : 0;
  for (let i = 0; i < start.length; i++) start[i] = nearer[i] + share * (nearer[i] - other[i]);
}
