import { histogram } from "../../numerics/histogram.ts";
import { poissonInterval } from "../../numerics/poisson-interval.ts";
import type { WeightedValues } from "../../numerics/ranking.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Work } from "../../runtime/work.ts";
import { requireSeparateSamples } from "../../samples/overlap.ts";
import type { Sample } from "../../samples/sample.ts";
import { type Binning, edgesOf } from "./edges.ts";

/** One sample's entries: expected events, or shares of 1 for shapes. */
export interface Filled {
  name: string;
  values: number[];
  /** √Σw². */
  errors: number[];
  /** What the bins leave out. */
  below: number;
  above: number;
  missing: number;
}

export interface Histograms {
  edges: number[];
  background: Filled[];
  signal: Filled[];
  /** With the 68% interval of each bin. */
  observed?: Filled & { low: number[]; high: number[] };
}

export interface PlottedSample {
  role: "background" | "signal" | "observed";
  sample: Sample;
  load(work: Work): Promise<WeightedValues>;
}

function outsideOf({ values, weights }: WeightedValues, edges: number[]): Pick<Filled, "below" | "above" | "missing"> {
  const outside = { below: 0, above: 0, missing: 0 };
  for (let entry = 0; entry < values.length; entry++) {
    if (values[entry] < edges[0]) outside.below += weights[entry];
    else if (values[entry] > edges[edges.length - 1]) outside.above += weights[entry];
    else if (Number.isNaN(values[entry])) outside.missing += weights[entry];
  }
  return outside;
}

function fill(name: string, entries: WeightedValues, edges: number[], scale: number, overflow: boolean): Filled {
  const { sums, variances } = histogram(entries.values, entries.weights, edges, overflow ? "keep" : "drop");
  const { below, above, missing } = outsideOf(entries, edges);
  return {
    name,
    values: sums.map((total) => scale * total),
    errors: variances.map((variance) => Math.abs(scale) * Math.sqrt(variance)),
    below: overflow ? 0 : scale * below,
    above: overflow ? 0 : scale * above,
    missing: scale * missing,
  };
}

function withIntervals(filled: Filled, counted: boolean): Histograms["observed"] {
  const bounds = filled.values.map((value, bin) =>
    counted ? poissonInterval(value) : [value - filled.errors[bin], value + filled.errors[bin]],
  );
  return { ...filled, low: bounds.map(([low]) => low), high: bounds.map(([, high]) => high) };
}

export async function fillHistograms(
  settings: Binning & { shapes: boolean; overflow: boolean },
  samples: PlottedSample[],
  work: Work,
): Promise<Histograms> {
  const { shapes, overflow } = settings;
  const loaded: WeightedValues[] = [];
  for (const { sample, load } of samples) {
    if (!shapes && sample.normalised) await sample.expectedYield(work);
    loaded.push(await load(work));
  }
  const stacked = samples.flatMap(({ role, sample }) => (role === "background" && !shapes ? sample : []));
  await requireSeparateSamples(stacked, work);
  const edges = edgesOf(settings, loaded);
  const scales = samples.map(({ sample }, index) => (shapes ? 1 / (sum(loaded[index].weights) || 1) : sample.scale));
  const filled = (wanted: PlottedSample["role"]): Filled[] =>
    samples.flatMap(({ role, sample }, index) =>
      role === wanted ? fill(sample.name, loaded[index], edges, scales[index], overflow) : [],
    );
  const [observed] = filled("observed");
  const counted = observed && !shapes && !samples[samples.length - 1].sample.normalised;
  return {
    edges,
    background: filled("background"),
    signal: filled("signal"),
    observed: observed && withIntervals(observed, counted),
  };
}

export type Stack = Pick<Filled, "values" | "errors">;

/** The sum of some samples, whose errors are independent. */
export function stackOf(samples: Filled[]): Stack {
  const bins = samples[0].values.map((_, bin) => bin);
  return {
    values: bins.map((bin) => sum(samples.map((sample) => sample.values[bin]))),
    errors: bins.map((bin) => Math.hypot(...samples.map((sample) => sample.errors[bin]))),
  };
}

/** A sample's entries in all bins. */
export const integralOf = ({ values, errors }: Filled): [total: number, error: number] => [
  sum(values),
  Math.hypot(...errors),
];
