import { sum } from "../../numerics/vectors.ts";
import { MU } from "../profile/layout.ts";
import type { ProfileLikelihood } from "./profile-likelihood.ts";

/** The data beside the fitted model, in groups of bins. */
export interface Comparison {
  observed: number[];
  expected: number[];
  /** The standard deviation of their difference. */
  errors: number[];
}

const MOST_GROUPS = 20;
const EVENTS_PER_GROUP = 20;

/** Joins the bins, from those that lower the first parameter to those that raise it, into groups of like expectation. */
export function compare({ fitter: { likelihood }, data, best }: ProfileLikelihood): Comparison {
  const { terms, layout } = likelihood;
  likelihood.data = data;
  likelihood.value(best.x);
  // The factors of single bins follow the data, so they count as errors here and not as a part of the prediction.
  const bins = layout.binFactors.map((factors, bin) => {
    const scaled = factors.filter(({ isShift }) => !isShift);
    const expected = terms.yields[bin] + sum(scaled.map(({ datum }) => terms.yields[datum]));
    const variance = sum(factors.map((factor) => terms.yields[factor.datum] ** 2 * terms.priorVariance(factor, data)));
    const rank = likelihood.slopesOfBin(best.x, bin)[MU] / Math.hypot(expected, variance) || 0;
    return { observed: data[bin], expected, variance, rank };
  });
  const total = sum(bins.map(({ expected }) => expected));
  const least = Math.max(EVENTS_PER_GROUP, total / MOST_GROUPS);
  const groups: (typeof bins)[] = [[]];
  let [filled, left] = [0, total];
  for (const bin of bins.sort((first, second) => first.rank - second.rank)) {
    if (bins.length <= MOST_GROUPS ? groups[0].length > 0 : filled >= least && left >= EVENTS_PER_GROUP) {
      groups.push([]);
      filled = 0;
    }
    groups[groups.length - 1].push(bin);
    filled += bin.expected;
    left -= bin.expected;
  }
  const [observed, expected, variances] = (["observed", "expected", "variance"] as const).map((key) =>
    groups.map((group) => sum(group.map((bin) => bin[key]))),
  );
  return { observed, expected, errors: expected.map((mean, group) => Math.sqrt(Math.max(0, mean) + variances[group])) };
}
