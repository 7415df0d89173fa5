import { poissonInterval } from "../../numerics/poisson-interval.ts";
import { sum } from "../../numerics/vectors.ts";
import { storedStep } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { requireSeparateSamples } from "../../samples/overlap.ts";
import type { Sample } from "../../samples/sample.ts";
import { type UnscaledSample, unscaled } from "../templates/views.ts";
import { type Binning, edgesOf } from "./edges.ts";
import entriesTask, { type Entries } from "./entries.task.ts";
import surveyTask, { type Survey } from "./survey.task.ts";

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
}

interface Plotted {
  samples: UnscaledSample[];
  of: string;
}

/** The range of the axis is found from about this many of a sample's events. */
const MOST_SURVEYED = 100_000;

async function surveyOf(sample: UnscaledSample, of: string, work: Work): Promise<Survey> {
  const events = sum((await sample.members(work)).map(({ count }) => count));
  return sample.reduce(surveyTask, { stride: Math.ceil(events / MOST_SURVEYED) || 1 }, { expressions: [of] }, work);
}

const storedEdges = storedStep(
  "analysis/histogram edges",
  ({ samples, of, ...binning }: Plotted & Binning, work: Work) =>
    edgesOf(binning, () => Promise.all(samples.map((sample) => surveyOf(sample, of, work)))),
);

export const histogramEdges = (
  { of, bins, range, log }: Binning & { of: string },
  samples: PlottedSample[],
  work: Work,
): Promise<number[]> =>
  storedEdges({ of, bins, range, log, samples: samples.map(({ sample }) => unscaled(sample)) }, work);

/** Stored apart from the card's result, so that a new label or yield reads no events. */
const storedEntries = storedStep(
  "analysis/histogram entries",
  ({ samples, of, ...input }: Plotted & { edges: number[]; overflow: boolean }, work: Work) =>
    Promise.all(samples.map((sample) => sample.reduce(entriesTask, input, { expressions: [of] }, work))),
);

function scaled(name: string, { sums, variances }: Entries, scale: number): Filled {
  const [below, above, missing] = sums.subarray(-3).map((total) => scale * total);
  return {
    name,
    values: Array.from(sums.subarray(0, -3), (total) => scale * total),
    errors: Array.from(variances.subarray(0, -3), (variance) => Math.abs(scale) * Math.sqrt(variance)),
    below,
    above,
    missing,
  };
}

function withIntervals(filled: Filled, counted: boolean): Histograms["observed"] {
  const bounds = filled.values.map((value, bin) =>
    counted ? poissonInterval(value) : [value - filled.errors[bin], value + filled.errors[bin]],
  );
  return { ...filled, low: bounds.map(([low]) => low), high: bounds.map(([, high]) => high) };
}

export async function fillHistograms(
  settings: Binning & { of: string; shapes: boolean; overflow: boolean },
  samples: PlottedSample[],
  work: Work,
): Promise<Histograms> {
  const { of, shapes, overflow } = settings;
  for (const { sample } of samples) if (!shapes && sample.normalised) await sample.expectedYield(work);
  const stacked = samples.flatMap(({ role, sample }) => (role === "background" && !shapes ? sample : []));
  await requireSeparateSamples(stacked, work);
  const edges = await histogramEdges(settings, samples, work);
  const entries = await storedEntries(
    { of, edges, overflow, samples: samples.map(({ sample }) => unscaled(sample)) },
    work,
  );
  const scales = samples.map(({ sample }, index) => (shapes ? 1 / (sum(entries[index].sums) || 1) : sample.scale));
  const filled = (wanted: PlottedSample["role"]): Filled[] =>
    samples.flatMap(({ role, sample }, index) =>
      role === wanted ? scaled(sample.name, entries[index], scales[index]) : [],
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
