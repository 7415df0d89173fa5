import { InputError } from "../../runtime/errors.ts";
import { Fitter, startOnLine } from "./fitter.ts";
import { MU } from "./layout.ts";
import type { NegativeLogLikelihood } from "./likelihood.ts";

export interface Fit {
  x: Float64Array;
  /** −ln L, which is Infinity where the data are impossible. */
  value: number;
}

export const fitFailure = (which: string): InputError =>
  new InputError(
    `${which} did not converge, so there is no result. Look for a systematic variation as large as its template, ` +
      "or a free normalisation that no channel constrains.",
  );

/** The profile likelihood of one data set in μ. Each fit starts from the nearest ones made before. */
export class Profile {
  readonly data: Float64Array;
  /** The best fit with μ ≥ 0. */
  readonly best: Fit;
  readonly fitter: Fitter;
  readonly #fits: Fit[] = [];

  /** `start` should lie near the best fit. */
  constructor(likelihood: NegativeLogLikelihood, data: Float64Array, start: Float64Array) {
    this.fitter = new Fitter(likelihood);
    this.data = data;
    const first = this.fitWithin(start, 0, Infinity);
    if (first.value === Infinity) throw fitFailure("The fit to the data");
    this.#fits.push(first);
    // Asymmetric variations can give the likelihood a second minimum, which a start at μ = 0 may find.
    const atZero = this.at(0);
    this.best = atZero.value < first.value ? this.fitWithin(atZero.x, 0, Infinity) : first;
  }

  fitWithin(start: Float64Array, lowestMu: number, highestMu: number): Fit {
    const x = start.slice();
    const value = this.fitter.fitMuWithin(this.data, x, lowestMu, highestMu);
    if (value !== undefined) return { x, value };
    throw fitFailure(lowestMu === highestMu ? `The fit at μ = ${lowestMu.toPrecision(3)}` : "The fit of μ");
  }

  /** The conditional fit at this μ. */
  at(mu: number): Fit {
    const distance = ({ x }: Fit): number => Math.abs(x[MU] - mu);
    const [nearest, next = nearest] = this.#fits.sort((first, second) => distance(first) - distance(second));
    if (distance(nearest) === 0) return nearest;
    const start = nearest.x.slice();
    startOnLine(start, nearest.x, next.x, mu);
    const fit = this.fitWithin(start, mu, mu);
    this.#fits.push(fit);
    return fit;
  }

  /** The data expected at the conditional fit, auxiliary data included. */
  expectedAt(mu: number): Float64Array {
    return this.fitter.likelihood.expected(this.at(mu).x, this.data);
  }

  /** q̃μ, or q₀ at μ = 0: Cowan et al., Eqs. (16) and (12). */
  statistic(mu: number): number {
    if (mu > 0 && this.best.x[MU] >= mu) return 0;
    return Math.max(0, 2 * (this.at(mu).value - this.best.value));
  }
}
