import { normalQuantile } from "../../numerics/normal.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import { modelOf } from "../../statistics/densities/assembly.ts";
import type { Experiment } from "../../statistics/experiment.ts";
import { MEDIAN_BAND } from "../../statistics/hypothesis-test.ts";
import { limitOf } from "../../statistics/limit.ts";
import type { RunContext } from "../card.ts";
import { alternativesOf, assess, requireSensitivity, scarcityWarnings } from "../likelihood/budget.ts";
import type { Analysis } from "../likelihood/inference.ts";
import type { LimitResult } from "./result.ts";

export async function computeLimit(analysis: Analysis, level: number, run: RunContext): Promise<LimitResult> {
  const { regions, exposure, options } = analysis;
  const { kind: _, ...found } = requireSensitivity(await limitOf(modelOf(regions), { ...options, level }, run));
  const median = { value: found.expected[MEDIAN_BAND], error: found.errors.expected[MEDIAN_BAND] };
  const needed = normalQuantile((1 + level) / 2);
  const asymptoticMedian = (experiment: Experiment): number =>
    findPositiveRoot((mu) => Math.sqrt(experiment.asimov(0).statistic(mu)) - needed, median.value, 1e-4) ?? Infinity;
  return {
    ...found,
    ...exposure,
    ...assess(median, await alternativesOf(analysis, run), asymptoticMedian),
    warnings: [...found.warnings, ...scarcityWarnings(regions, median.value)],
  };
}
