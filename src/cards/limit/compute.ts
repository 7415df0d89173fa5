import { normalQuantile } from "../../numerics/normal.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import { modelOf } from "../../statistics/densities/assembly.ts";
import { MEDIAN_BAND } from "../../statistics/hypothesis-test.ts";
import { limitOf } from "../../statistics/limit.ts";
import type { RunContext } from "../card.ts";
import { alternativesOf, assess, type Measure, scarcityWarnings } from "../likelihood/budget.ts";
import { type Analysis, requireSensitivity } from "../likelihood/inference.ts";
import type { LimitResult } from "./result.ts";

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

export async function computeLimit(analysis: Analysis, level: number, run: RunContext): Promise<LimitResult> {
  const { regions, exposure, options } = analysis;
  const { kind: _, ...found } = requireSensitivity(await limitOf(modelOf(regions), { ...options, level }, run));
  const median = { value: found.expected[MEDIAN_BAND], error: found.errors.expected[MEDIAN_BAND] };
  const measure = medianLimit(level, median.value);
  return {
    ...found,
    ...exposure,
    ...assess(median, await alternativesOf(analysis, run), measure),
    warnings: [...found.warnings, ...scarcityWarnings(regions, [measure.testAt(median.value)])],
  };
}
