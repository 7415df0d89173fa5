import type { SignificancePoint } from "./results.ts";

/** A number with its Monte Carlo error. */
export interface Estimate {
  value: number;
  error: number;
}

export const exactly = (value: number): Estimate => ({ value, error: 0 });

/** Carries an error through a monotonic function. */
export function transformed({ value, error }: Estimate, by: (value: number) => number): Estimate {
  const result = by(value);
  if (error === 0) return exactly(result);
  const changes = [by(value - error), by(value + error)].map((moved) => Math.abs(moved - result));
  const finite = changes.filter(Number.isFinite);
  return { value: result, error: finite.reduce((mean, change) => mean + change / finite.length, 0) };
}

/** The expected bands, as upward fluctuations of the background in σ. */
export const BANDS = [-2, -1, 0, 1, 2];
export const MEDIAN_BAND = 2;

/** The significance of the median experiment, by its tail probability and by the paper's √med[q]. */
export interface MedianSignificance {
  byTail: Estimate;
  paper: Estimate;
}

/** The test of one μ with q̃μ. */
export interface ExclusionTest extends MedianSignificance {
  mu: number;
  /** ln CLs for each band. */
  expected: Estimate[];
  observed?: Estimate;
}

/** Ties can put p above a half, and so Z below zero. A curve shows that as no significance. */
export const significancePoint = ({ mu, byTail, paper }: ExclusionTest): SignificancePoint => ({
  mu,
  exclusion: Math.max(0, byTail.value),
  paper: paper.value,
});
