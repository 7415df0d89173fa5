import { sum } from "../../numerics/vectors.ts";
import { crossValidatedSmoothing, type Smoother } from "./smoothing.ts";
import type { BinSums } from "./sums.ts";

/** The bins on each side over which Σw² is averaged, so that no bin is judged by its own fluctuation. */
const VARIANCE_REACH = 4;

const inner = (values: number[]): number[] => values.slice(1, -1);

/**
 * Turns fine bins into a kernel density estimate with the same total, at the bandwidth that suits the `background`.
 * The end bins hold the tails and stay as they were counted.
 *
 * Trees give a grainy density. Smoothing every class alike keeps their ratio, which is all that a projection needs,
 * but data are just as grainy and would no longer match. So then, as for a score of few values, there is no estimator.
 */
export function kernelEstimator(background: BinSums, { hasData }: { hasData: boolean }): Smoother | undefined {
  const variances = inner(background.variances).map((_, bin, all) => {
    const near = all.slice(Math.max(0, bin - VARIANCE_REACH), bin + VARIANCE_REACH + 1);
    return sum(near) / near.length;
  });
  const smoothing = crossValidatedSmoothing({
    positions: variances.map((_, bin) => bin),
    values: inner(background.yields),
    variances,
    weights: variances.map(() => 1),
  });
  const isDiscrete = background.variances.filter((variance) => variance > 0).length < variances.length / 2;
  if (!smoothing || (!smoothing.fits && (hasData || isDiscrete))) return undefined;
  const { smooth } = smoothing;
  return (yields) => {
    const counted = inner(yields);
    const first = smooth(counted);
    // A kernel widens a density, which data would read as a signal. Adding back the smoothed residuals (Tukey's
    // twicing) removes that bias. Where no weight is negative, neither is the estimate.
    const floor = counted.some((value) => value < 0) ? -Infinity : 0;
    const residuals = smooth(counted.map((value, bin) => value - first[bin]));
    const estimate = first.map((value, bin) => Math.max(floor, value + residuals[bin]));
    const [missing, size] = [sum(counted) - sum(estimate), sum(estimate.map(Math.abs))];
    if (size === 0) return yields;
    return [yields[0], ...estimate.map((value) => value + (missing * Math.abs(value)) / size), ...yields.slice(-1)];
  };
}
