import type { Numbers } from "../../events/columns.ts";
import { findBin, linearEdges } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import { type ByRole, roughQuantiles } from "../bins/grid.ts";
import { holdsEnough } from "../bins/merging.ts";
import { addSums, type BinSums, fillValues, type Weighted } from "../bins/sums.ts";

export const MOST_BINNED_FEATURES = 3;

const BINS = 10;
/** The bins span all but this share at each end: for unit Gaussians, about the authors' [−3, 3]. */
const TAIL_SHARE = 0.002;

export interface WeightedFeatures extends Weighted {
  values: Numbers[];
}

/** A missing value has a bin of its own, after the others. */
function fillFeatures(events: WeightedFeatures, axes: number[][]): BinSums {
  const bins = new Uint16Array(events.weights.length);
  axes.forEach((edges, feature) => {
    const [values, bounds] = [events.values[feature], Float64Array.from(edges)];
    for (let event = 0; event < bins.length; event++) {
      bins[event] = bins[event] * (BINS + 1) + (Number.isNaN(values[event]) ? BINS : findBin(bounds, values[event]));
    }
  });
  const count = (BINS + 1) ** axes.length;
  return fillValues(bins, events, linearEdges(0, count, count));
}

/** The yields in a grid of the features. Bins with too little simulated background are pooled into one. */
export function featureBins(samples: ByRole<WeightedFeatures[]>): ByRole<number[]> {
  const all = [...samples.signal, ...samples.background];
  const axes = all[0].values.map((_, feature) => {
    const columns = all.map(({ values }) => values[feature]);
    const [low, high] = roughQuantiles(columns, [TAIL_SHARE, 1 - TAIL_SHARE]);
    return linearEdges(low, high, BINS);
  });
  const [signal, background] = [samples.signal, samples.background].map((parts) =>
    addSums(parts.map((events) => fillFeatures(events, axes))),
  );
  const sound = background.yields.map((b, bin) => holdsEnough(b, background.variances[bin]) && signal.yields[bin] >= 0);
  const pooled = ({ yields }: BinSums): number[] => [
    ...yields.filter((_, bin) => sound[bin]),
    Math.max(0, sum(yields.filter((_, bin) => !sound[bin]))),
  ];
  return { signal: pooled(signal), background: pooled(background) };
}
