// What simpler observables would measure, with the same systematics. A mixture's own bins never measure less.
import { sum } from "../../numerics/vectors.ts";
import type { Range } from "../../ratios/region.ts";
import { InputError } from "../../runtime/errors.ts";
import { storedStep } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { falseInformation } from "../../statistics/fit/coverage.ts";
import { hull, INTERVAL_LEVELS, ProfileScan } from "../../statistics/fit/intervals.ts";
import { Measurement } from "../../statistics/fit/measurement.ts";
import { type BinnedModel, signalAndBackground } from "../../statistics/model.ts";
import { type Region, withoutData } from "../region.ts";
import { modelOf, profilesSimulation } from "../simulation-error.ts";
import { bestHistogram } from "./best-histogram.ts";
import type { FeatureHistogram, MixtureBinning } from "./binning.ts";

/** The mixture's region in its learned bins or, given a histogram, in those. */
export type RegionIn = (histogram?: FeatureHistogram) => Promise<Region>;

/** No edges, and no bin of missing values: one bin of all events. */
const RATE_ALONE: FeatureHistogram = { edges: [] };
/** Learned bins that give this many times the histogram's −2 ln λ need no closer comparison. */
const CLEAR_LEAD = 1.3;
/** A simpler observable takes the place of the learned one if its intervals are narrower by this share. */
const LEAST_GAIN = 0.005;
/**
 * Noise narrows an expected interval without adding precision, and spoils its coverage. So it counts against an
 * observable, at several times its effect on the width.
 */
const NOISE_PENALTY = 2;

/** The 95% interval of each parameter of interest by Wilks' theorem, for the Asimov data of a point. */
export const expectedIntervals = storedStep(
  "analysis/expected intervals",
  ({ model, point }: { model: BinnedModel; point: Record<string, number> }): Range[] | null => {
    try {
      const measurement = new Measurement(model);
      const x = measurement.pointAt(point);
      const fit = measurement.fit(measurement.likelihood.expected(x), x, 2 + model.pois.length);
      return model.pois.map((_, parameter) => hull(new ProfileScan(fit, parameter).allowed()));
    } catch (error) {
      if (error instanceof InputError) return null;
      throw error;
    }
  },
);

/** Data play no part in the choice of bins, but the simulation's error counts wherever it would with them. */
export const blindIntervals = (region: Region, point: Record<string, number>, work: Work): Promise<Range[] | null> =>
  expectedIntervals(
    { model: modelOf([{ ...withoutData(region), profiled: profilesSimulation(region) }]), point },
    work,
  );

export const meanLogWidth = (intervals: Range[] | null): number =>
  intervals ? sum(intervals.map(([low, high]) => Math.log(high - low))) / intervals.length : Infinity;

export interface SimplerObservables {
  histogram: FeatureHistogram;
  /** Absent where the shapes alone count. */
  rate?: FeatureHistogram;
  isClearlyWeaker: boolean;
}

export async function simplerObservables(
  binning: MixtureBinning,
  learned: Region,
  work: Work,
): Promise<SimplerObservables> {
  const events = learned.freeTotal === undefined ? undefined : sum(signalAndBackground(learned.model).signal);
  const { histogram, power } = await bestHistogram({ binning, events }, work);
  return { histogram, rate: events === undefined ? RATE_ALONE : undefined, isClearlyWeaker: power * CLEAR_LEAD < 1 };
}

/** The share of −2 ln λ at the ends of these intervals that the templates' statistical fluctuation alone would give. */
function noiseShare({ model }: Region, intervals: Range[]): number {
  const measurement = new Measurement(model);
  const { likelihood } = measurement;
  const nominal = likelihood.initial();
  const predicted = (x: Float64Array): { means: Float64Array; scales: number[] } => ({
    means: likelihood.expected(x),
    scales: likelihood.predictions.map(({ scale }) => scale),
  });
  const centre = predicted(nominal);
  const noises = intervals.flatMap((ends, parameter) =>
    ends.map((end) => {
      const { means, scales } = predicted(nominal.with(parameter, end));
      const change = scales.map((scale, at) => scale - centre.scales[at]);
      // With the others held, the end of a profiled interval may lie far beyond the level.
      const q = sum(means.map((mean, bin) => (mean - centre.means[bin]) ** 2 / (1 + Math.abs(centre.means[bin]))));
      return falseInformation(measurement, centre, change) / Math.max(q, INTERVAL_LEVELS.outer);
    }),
  );
  return sum(noises) / noises.length;
}

/** The simpler observable that beats the learned bins at the nominal point, as it can when there is little to learn from. */
export async function betterHistogram(
  binning: MixtureBinning,
  regionIn: RegionIn,
  work: Work,
): Promise<FeatureHistogram | undefined> {
  const learned = await regionIn();
  const { histogram, rate, isClearlyWeaker } = await simplerObservables(binning, learned, work);
  if (isClearlyWeaker) return undefined;
  const judged = async (region: Region): Promise<{ logWidth: number; withNoise: number }> => {
    const intervals = await blindIntervals(region, {}, work);
    const logWidth = meanLogWidth(intervals);
    return { logWidth, withNoise: logWidth + (intervals ? NOISE_PENALTY * noiseShare(region, intervals) : 0) };
  };
  let best: { logWidth: number; withNoise: number; histogram?: FeatureHistogram } = await judged(learned);
  for (const candidate of rate ? [histogram, rate] : [histogram]) {
    const own = await judged(await regionIn(candidate));
    const gain = Math.min(best.logWidth - own.logWidth, best.withNoise - own.withNoise);
    if (gain > LEAST_GAIN) best = { ...own, histogram: candidate };
  }
  return best.histogram;
}
