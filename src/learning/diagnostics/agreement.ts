import { binCentres, finiteRange, type Histogram, histogram, linearEdges } from "../../numerics/histogram.ts";
import { type Classes, weightedQuantiles } from "../../numerics/ranking.ts";
import type { ScoredPart } from "./thinning.ts";

/** Where o(x) is a probability, the signal's share of the events at each value of it is that value. */
export interface CalibrationCurve {
  score: number[];
  signalShare: number[];
  error: number[];
}

/** From histograms of o(x) in which each class sums to 1. */
export function calibrationCurve({ signal, background }: Classes<Histogram>): CalibrationCurve {
  const points = binCentres(signal.edges).flatMap((score, bin) => {
    const total = signal.sums[bin] + background.sums[bin];
    const share = signal.sums[bin] / total;
    const spread = Math.sqrt((1 - share) ** 2 * signal.variances[bin] + share ** 2 * background.variances[bin]);
    return total > 0 ? [{ score, share, error: spread / total }] : [];
  });
  return {
    score: points.map(({ score }) => score),
    signalShare: points.map(({ share }) => share),
    error: points.map(({ error }) => error),
  };
}

/** One feature's distributions. If the learned ratio is right, the background reweighted by it is the signal. */
export interface Closure extends Classes<Histogram> {
  reweighted: Histogram;
}

const CLOSURE_BINS = 30;
/** The share of each class that may lie beyond each end of the plot. */
const TAIL = 0.002;

/** Undefined for a feature with no finite value. */
export function closureOf(classes: Classes<ScoredPart>, feature: number): Closure | undefined {
  const { signal, background } = classes;
  const ends = [signal, background].map(({ values, weights }) =>
    weightedQuantiles({ values: values[feature], weights }, [TAIL, 1 - TAIL]),
  );
  const [low, high] = finiteRange(...ends);
  if (low > high) return undefined;
  const edges = low < high ? linearEdges(low, high, CLOSURE_BINS) : [low - 0.5, low + 0.5];
  const reweighted = Float64Array.from(background.logits).map(
    (logit, event) => Math.exp(logit) * background.weights[event],
  );
  return {
    signal: histogram(signal.values[feature], signal.weights, edges, "drop"),
    background: histogram(background.values[feature], background.weights, edges, "drop"),
    reweighted: histogram(background.values[feature], reweighted, edges, "drop"),
  };
}
