import type { Paths } from "../../numerics/contours.ts";
import type { Comparison } from "../../ratios/fitting/comparison.ts";
import type { Profile } from "../../ratios/fitting/intervals.ts";
import type { Range } from "../../ratios/region.ts";
import type { CardResult } from "../card.ts";

export type ByParameter<Value = number> = Record<string, Value>;

/** Of the observed data, or of the first pseudo-experiment. */
export interface SingleFit extends CardResult {
  /** The events fitted, by weight. */
  events: number;
  /** Whether their total entered the fit. */
  rate: boolean;
  /** Of the likelihood ratio, in which events were counted. */
  cells: number;
  best: ByParameter;
  /** 68% and 95%, from the lowest value allowed to the highest. `profiles` has any gaps between them. */
  interval: ByParameter<Range>;
  interval95: ByParameter<Range>;
  /** Standard deviations, at the best fit or the truth. The intervals hold all three. */
  error: Record<"statistical" | "calibration" | "training", ByParameter>;
  profiles: ByParameter<Profile>;
  contours: { x: string; y: string; inner: Paths; outer: Paths }[];
  comparison: Comparison;
  /** For pseudo-experiments, of the median one. `z` is one-sided, and at least 0. */
  test?: { point: ByParameter; q: number; p: number; z: number };
}

export interface Ensemble {
  truth: ByParameter;
  /** Those whose fit converged. */
  experiments: number;
  mean: ByParameter;
  bias: ByParameter;
  /** From the number of experiments and the size of the pool that they were drawn from. */
  bias_error: ByParameter;
  spread: ByParameter;
  spread_error: ByParameter;
  /** The share of 68% and of 95% intervals that hold the truth. */
  coverage: ByParameter;
  coverage95: ByParameter;
  coverage_error: ByParameter;
  histograms: ByParameter<{ edges: number[]; counts: number[] }>;
  /** The share of experiments in which the tested point has p < 0.05. */
  rejected?: number;
  /** Where the events came from: the generators, or halves of the simulation. */
  pool: "generated" | "held out";
}

export type FitResult = SingleFit & Partial<Ensemble>;

export const byParameter = <Value>(names: readonly string[], values: readonly Value[]): ByParameter<Value> =>
  Object.fromEntries(names.map((name, at) => [name, values[at]]));
