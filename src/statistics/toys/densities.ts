import { logPoisson } from "../../numerics/gamma.ts";
import type { ParameterLayout } from "../profile/layout.ts";

/** Stands for a mean of zero, so that logarithms stay finite. */
const LEAST_MEAN = 1e-150;

/** ln p(data | hypothesis)/p(data | reference) = slopes · data − offset. */
export interface LogRatio {
  slopes: Float64Array;
  offset: number;
}

/**
 * A hypothesis is given by the means of all the data, auxiliary ones included. Each datum is Poisson or Gaussian, so
 * the logarithm of a ratio of two hypotheses' densities is linear in the data.
 */
export class Densities {
  /** The width of each Gaussian datum, and 0 for a count. */
  readonly widths: Float64Array;
  readonly #reference: Float64Array;

  constructor({ dataSize, constraints }: ParameterLayout, reference: Float64Array) {
    this.widths = new Float64Array(dataSize);
    for (const { datum, gaussian, scale } of constraints) this.widths[datum] = gaussian ? scale : 0;
    this.#reference = reference.map((mean, datum) => (this.widths[datum] > 0 ? mean : Math.max(LEAST_MEAN, mean)));
  }

  logRatio(means: Float64Array): LogRatio {
    let offset = 0;
    const slopes = this.#reference.map((reference, datum) => {
      const [mean, width] = [means[datum], this.widths[datum]];
      const slope = width > 0 ? (mean - reference) / width ** 2 : Math.log(Math.max(LEAST_MEAN, mean) / reference);
      offset += width > 0 ? (slope * (mean + reference)) / 2 : mean - reference;
      return slope;
    });
    return { slopes, offset };
  }

  /** ln p(counts | reference), where all the data are counts. */
  logProbability(counts: Float64Array): number {
    return counts.reduce((total, count, bin) => total + logPoisson(count, this.#reference[bin]), 0);
  }

  /**
   * The mean of the one Poisson count that is as skewed as the log ratio between these means and the reference,
   * under whichever of the two makes it smaller. For one bin it is the background.
   */
  effectiveCount(means: Float64Array): number {
    const { slopes } = this.logRatio(means);
    const under = (truth: Float64Array): number => {
      let [second, third] = [0, 0];
      slopes.forEach((slope, datum) => {
        const width = this.widths[datum];
        second += slope ** 2 * (width > 0 ? width ** 2 : truth[datum]);
        if (width === 0) third += Math.abs(slope) ** 3 * truth[datum];
      });
      // Hypotheses too alike to tell apart are left to the sum of their counts.
      return third > 0 ? second * (second / third) ** 2 : truth.reduce((total, mean) => total + mean, 0);
    };
    return Math.min(under(this.#reference), under(means));
  }

  /** Means that lie on the far side of the reference from `alternative`, at any multiple of its distance. */
  tiltAwayFrom(alternative: Float64Array): (by: number) => Float64Array {
    const { slopes } = this.logRatio(alternative);
    return (by) =>
      this.#reference.map((mean, datum) => {
        const width = this.widths[datum];
        if (width === 0 && mean === LEAST_MEAN) return 0;
        return width > 0 ? mean - by * slopes[datum] * width ** 2 : mean * Math.exp(-by * slopes[datum]);
      });
  }
}
