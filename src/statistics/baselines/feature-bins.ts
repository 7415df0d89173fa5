import type { Numbers } from "../../events/columns.ts";
import { findBin, linearEdges } from "../../numerics/histogram.ts";
import { sum } from "../../numerics/vectors.ts";
import { holdsEnough } from "../densities/cells.ts";
import { type ByRole, roughQuantiles } from "../densities/grid.ts";
import { addTallies, type Tally, tallyValues, type Weighted } from "../densities/tally.ts";

export const MOST_BINNED_FEATURES = 3;

const BINS = 10;
/** The bins span all but this share at each end: for unit Gaussians, about the authors' [−3, 3]. */
const TAIL_SHARE = 0.002;

export interface WeightedFeatures extends Weighted {
  values: Numbers[];
}

/** A missing value has a bin of its own, after the others. */
function tallyFeatures(events: WeightedFeatures, axes: number[][]): Tally {
  const cells = new Uint16Array(events.weights.length);
  axes.forEach((edges, feature) => {
    const [values, bounds] = [events.values[feature], Float64Array.from(edges)];
    for (let event = 0; event < cells.length; event++) {
      cells[event] = cells[event] * (BINS + 1) + (Number.isNaN(values[event]) ? BINS : findBin(bounds, values[event]));
    }
  });
  const count = (BINS + 1) ** axes.length;
  return tallyValues(cells, events, linearEdges(0, count, count));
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
    addTallies(parts.map((events) => tallyFeatures(events, axes))),
  );
  const sound = background.yields.map(
    (b, cell) => holdsEnough(b, background.variances[cell]) && signal.yields[cell] >= 0,
  );
  const pooled = ({ yields }: Tally): number[] => [
    ...yields.filter((_, cell) => sound[cell]),
    Math.max(0, sum(yields.filter((_, cell) => !sound[cell]))),
  ];
  return { signal: pooled(signal), background: pooled(background) };
}
