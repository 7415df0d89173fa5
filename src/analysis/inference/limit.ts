import { normalQuantile } from "../../numerics/normal.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import type { Work } from "../../runtime/work.ts";
import { MEDIAN_BAND } from "../../statistics/hypothesis-test.ts";
import { limitOf } from "../../statistics/limit.ts";
import type { GoodnessOfFit, Limit, Limits } from "../../statistics/results.ts";
import { poorFitWarnings } from "../goodness.ts";
import type { Exposure } from "../likelihood.ts";
import { choiceOf, type ObservableChoice } from "../region.ts";
import { modelOf } from "../simulation-error.ts";
import { regionWarnings } from "../warnings.ts";
import { alternativesOf, assess, differsNotably, type ErrorBudget, type Measure, scarcityWarnings } from "./budget.ts";
import { byFormulae, byPlainScore, requireSensitivity, type Search } from "./search.ts";

/** Upper limits on the signal strength μ. */
export interface LimitResult extends Exposure, Omit<Limit, "kind"> {
  /** The median CLs limit with the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: number;
  /** What asymptotic formulae give, where the result is from toys or exact sums. */
  asymptotic?: Limits;
  /** Where the efficient score was tried. */
  observable?: ObservableChoice;
  /** What the plain score gives, where the efficient score was chosen. */
  plain?: Limits;
  /** Of the median CLs limit. */
  budget: ErrorBudget;
  /** With data. */
  goodness_of_fit?: GoodnessOfFit;
  warnings: string[];
}

/** Asymptotically the median CLs is 2Φ(−Z). */
function medianLimit(level: number, guess: number): Measure {
  const needed = normalQuantile((1 + level) / 2);
  return {
    valueIn: (experiment) =>
      findPositiveRoot((mu) => Math.sqrt(experiment.asimov(0).statistic(mu)) - needed, guess, 1e-5) ?? Infinity,
    testAt: (mu) => ({ trueMu: 0, testedMu: mu }),
    slopeAt: (_, { signal }) => signal.slope,
  };
}

export async function computeLimit(search: Search, level: number, work: Work): Promise<LimitResult> {
  const { regions, exposure, options } = search;
  const model = modelOf(regions);
  const { kind: _, ...found } = requireSensitivity(await limitOf(model, { ...options, level }, work));
  const asymptotic = await byFormulae(search, found.method, async () => {
    const { expected, observed, paper } = requireSensitivity(
      await limitOf(model, { method: "asymptotic", level }, work),
    );
    return { expected, observed, paper };
  });
  const plain = await byPlainScore(search, (other) => limitOf(other, { ...options, level }, work));
  const median = { value: found.expected[MEDIAN_BAND], error: found.errors.expected[MEDIAN_BAND] };
  const measure = medianLimit(level, median.value);
  return {
    ...found,
    ...exposure,
    goodness_of_fit: search.goodness,
    asymptotic,
    observable: choiceOf(regions),
    plain: plain && { expected: plain.expected, observed: plain.observed, paper: plain.paper },
    ...assess(median, await alternativesOf(search, work), measure),
    warnings: [
      ...poorFitWarnings(search.goodness),
      ...regionWarnings(regions),
      ...found.warnings,
      ...scarcityWarnings(regions, [measure.testAt(median.value)]),
    ],
  };
}

/** Whether the simulation supports a limit over 10% weaker than the projected one. */
export const isLimitUnsupported = ({ supported, expected }: LimitResult): boolean =>
  differsNotably(supported, expected[MEDIAN_BAND]);
