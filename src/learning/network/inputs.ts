import { countBelow } from "../../numerics/vectors.ts";
import { sortedKnown } from "../edges.ts";

/**
 * One input of a network: gain × arsinh((x − centre) / width) + offset of a feature x, or `missing` where x is NaN or
 * the placeholder. The one formula gives a standardised value with tamed tails, a logarithm, and a missing flag.
 */
export interface Input {
  feature: number;
  /** A number such as −999 that stands for a missing value, or NaN. */
  placeholder: number;
  centre: number;
  width: number;
  gain: number;
  offset: number;
  missing: number;
}

type Formula = Pick<Input, "centre" | "width" | "gain" | "offset">;

/** A standardised value stays nearly linear for this many standard deviations, and is logarithmic beyond. */
const LINEAR_RANGE = 3;

const quantile = (sorted: Float32Array, share: number): number => sorted[Math.round(share * (sorted.length - 1))];

/** Half the central 68%, which is a Gaussian's standard deviation. */
const spreadOf = (sorted: Float32Array): number => (quantile(sorted, 0.84) - quantile(sorted, 0.16)) / 2;

function standardised(distinct: Float32Array): Formula {
  const centre = (quantile(distinct, 0.16) + quantile(distinct, 0.84)) / 2 || 0;
  const spread = spreadOf(distinct) || Math.abs(centre) || 1;
  return { centre, width: LINEAR_RANGE * spread, gain: LINEAR_RANGE, offset: 0 };
}

/** Scales, such as momenta, also enter by their logarithm, which makes sums of their products and ratios. */
function logarithmic(distinct: Float32Array): Formula | undefined {
  if (distinct.length < 32 || distinct[0] < 0) return undefined;
  const width = quantile(distinct.subarray(1), 0.01) / 4;
  const [low, high] = [0.16, 0.84].map((share) => Math.asinh(quantile(distinct, share) / width));
  // Over a narrow range the logarithm is one more straight line.
  if (high - low < 0.2) return undefined;
  return { centre: 0, width, gain: 2 / (high - low), offset: (high + low) / (low - high) };
}

/** An extreme value that repeats, and lies far from all the others. */
function placeholderIn(sorted: Float32Array, distinct: Float32Array): number {
  if (distinct.length < 8) return Number.NaN;
  const far = 10 * spreadOf(distinct);
  const last = distinct.length - 1;
  if (sorted[0] === sorted[1] && distinct[1] - distinct[0] > far) return distinct[0];
  if (sorted.at(-1) === sorted.at(-2) && distinct[last] - distinct[last - 1] > far) return distinct[last];
  return Number.NaN;
}

/** Of sorted values. */
function distinctIn(sorted: Float32Array): Float32Array {
  const distinct = new Float32Array(sorted.length);
  let count = 0;
  for (let at = 0; at < sorted.length; at++)
    if (count === 0 || sorted[at] > distinct[count - 1]) distinct[count++] = sorted[at];
  return distinct.subarray(0, count);
}

/** The standardised input comes first. Quantiles are of distinct values, so a spike does not shrink the scale. */
function inputsOf(values: Float32Array, feature: number): Input[] {
  const known = sortedKnown(values);
  const sorted = known.subarray(countBelow(known, -Number.MAX_VALUE), countBelow(known, Infinity));
  const candidates = distinctIn(sorted);
  const placeholder = placeholderIn(sorted, candidates);
  const distinct = Number.isNaN(placeholder) ? candidates : candidates.filter((value) => value !== placeholder);
  const common = { feature, placeholder, missing: 0 };
  const inputs = [{ ...common, ...standardised(distinct) }];
  const logarithm = logarithmic(distinct);
  if (logarithm) inputs.push({ ...common, ...logarithm });
  const placeholders = Number.isNaN(placeholder)
    ? 0
    : sorted.lastIndexOf(placeholder) - sorted.indexOf(placeholder) + 1;
  const missingShare = (values.length - known.length + placeholders) / values.length;
  if (missingShare > 0) {
    inputs.push({ ...common, centre: 0, width: 1, gain: 0, offset: -2 * missingShare, missing: 2 - 2 * missingShare });
  }
  return inputs;
}

/** The inputs that suit these events, in the order of their features. */
export const chooseInputs = (features: readonly Float32Array[]): Input[] => features.flatMap(inputsOf);
