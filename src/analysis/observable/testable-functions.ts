// A χ² of sums is right only if each sum is nearly normal and its variance is well known. Neither holds for a function
// that few events carry, as with a rare flag or a scarce, heavy sample. The simulation alone decides which those are.
import { dot } from "../../numerics/vectors.ts";

/** Simulated events, from which the covariance of the functions' sums was estimated. */
export interface CovarianceEvents {
  /** A column for each function. */
  values: Float32Array[];
  /** What each event adds to the expected count. */
  counts: Float64Array;
  /** What each adds to the variance of the simulation's sums. */
  variances: Float64Array;
}

/** One entry for each function. */
export interface TestableFunctions {
  /** The factor on the χ² that the function adds. It is 0 for one that cannot be tested. */
  weights: Float64Array;
  /** A variance to add to the function's own. If it cannot be tested, only a gross difference then counts. */
  margins: Float64Array;
}

/** A function is new if the earlier ones leave this share of its mean square. */
const INDEPENDENT = 3e-6;
/** A noisy covariance raises the mean χ² of a function from 1. Beyond this, the function is not tested. */
const MOST_MEAN = 1.5;
/** It lengthens the tail of χ² more than it raises the mean. This factor was set on simulations of 30 to 1,000 events. */
const TAIL = 10;
/** The excess kurtosis of a sum, which is 1/ν for a count of mean ν. */
const MOST_KURTOSIS = 1 / 4;
/** The margin in units of the function's variance and that of the heaviest event. */
const MARGIN = 1000;

/** column −= Σ factors × others. It takes four at a time, since this is where the time goes. */
function subtractColumns(column: Float64Array, factors: number[], others: Float32Array[]): void {
  for (let at = 0; at < others.length; at += 4) {
    const [a, b = a, c = a, d = a] = others.slice(at, at + 4);
    const [fa, fb = 0, fc = 0, fd = 0] = factors.slice(at, at + 4);
    for (let event = 0; event < column.length; event++)
      column[event] -= fa * a[event] + fb * b[event] + (fc * c[event] + fd * d[event]);
  }
}

/** The events of one sample, with the functions that were accepted so far made orthonormal over all samples. */
class OrthonormalColumns {
  readonly #events: CovarianceEvents;
  readonly #columns: Float32Array[] = [];
  /** Each event's share of the covariance of the accepted functions, between 0 and 1. */
  readonly #leverages: Float64Array;
  /** What each event adds to the variance of the data's sums less the simulation's. */
  readonly sizes: Float64Array;

  constructor(events: CovarianceEvents) {
    this.#events = events;
    this.sizes = events.counts.map((count, event) => count + events.variances[event]);
    this.#leverages = new Float64Array(this.sizes.length);
  }

  /**
   * Considers function `k`, less its `projections` on the accepted ones, which leaves it this `variance`. An event of
   * leverage h would have a χ² of h / (1 − h) in a covariance made without it, which is what new events meet.
   */
  consider(k: number, projections: number[], variance: number): { mean: number; kurtosis: number; accept(): void } {
    const { values, counts } = this.#events;
    const [column, leverages] = [Float64Array.from(values[k]), this.#leverages.slice()];
    subtractColumns(column, projections, this.#columns);
    const unit = 1 / Math.sqrt(variance);
    let [mean, kurtosis] = [0, 0];
    for (let event = 0; event < column.length; event++) {
      column[event] *= unit;
      const square = column[event] * column[event];
      const before = leverages[event];
      leverages[event] += this.sizes[event] * square;
      mean += (this.sizes[event] * square) / ((1 - before) * Math.max(0, 1 - leverages[event]));
      kurtosis += counts[event] * square * square;
    }
    const accept = (): void => {
      this.#columns.push(Float32Array.from(column));
      this.#leverages.set(leverages);
    };
    return { mean, kurtosis, accept };
  }
}

/** Takes the functions in order, by a Cholesky factorisation of their `covariance` that passes over the untestable ones. */
export function testableFunctions(covariance: Float64Array, events: CovarianceEvents[]): TestableFunctions {
  const size = Math.sqrt(covariance.length);
  const samples = events.map((own) => new OrthonormalColumns(own));
  const heaviest = Math.max(...samples.map(({ sizes }) => sizes.reduce((most, one) => Math.max(most, one), 1)));
  const [weights, margins] = [new Float64Array(size), new Float64Array(size)];
  const accepted: { k: number; projections: number[]; variance: number }[] = [];
  for (let k = 0; k < size; k++) {
    const projections: number[] = [];
    for (const other of accepted)
      projections.push(
        (covariance[k * size + other.k] - dot(other.projections, projections)) / Math.sqrt(other.variance),
      );
    const whole = covariance[k * (size + 1)];
    const variance = Math.max(0, whole - dot(projections, projections));
    const parts = variance > INDEPENDENT * whole ? samples.map((one) => one.consider(k, projections, variance)) : [];
    const mean = parts.reduce((total, part) => total + part.mean, 0);
    const kurtosis = parts.reduce((total, part) => total + part.kurtosis, 0);
    if (mean > 0 && mean < MOST_MEAN && kurtosis < MOST_KURTOSIS) {
      for (const part of parts) part.accept();
      accepted.push({ k, projections, variance });
      weights[k] = 1 / (mean + TAIL * (mean - 1) ** 2);
    } else margins[k] = MARGIN * (variance + heaviest);
  }
  return { weights, margins };
}
