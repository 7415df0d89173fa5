import { type Baselines, countingSignificance } from "../../statistics/baselines/baselines.ts";
import { modelOf } from "../../statistics/densities/assembly.ts";
import type { AsimovTest } from "../../statistics/densities/influence.ts";
import { significanceOf } from "../../statistics/significance.ts";
import type { RunContext } from "../card.ts";
import { alternativesOf, assess, type Measure, scarcityWarnings } from "../likelihood/budget.ts";
import { type Analysis, requireSensitivity } from "../likelihood/inference.ts";
import type { SignificanceSettings } from "./card.ts";
import { neededLuminosity } from "./needed-luminosity.ts";
import type { SignificanceResult } from "./result.ts";

async function baselinesOf(
  { likelihood, exposure, change }: Analysis,
  mu: number,
  run: RunContext,
): Promise<Baselines> {
  if (likelihood.baselines && !change) return likelihood.baselines(mu, run);
  const yields = { signal: mu * exposure.signalYield, background: exposure.backgroundYield };
  return { counting: countingSignificance(yields), cuts: {} };
}

const rootOf = (test: AsimovTest): Measure => ({
  valueIn: (experiment) => Math.sqrt(experiment.asimov(test.trueMu).statistic(test.testedMu)),
  testAt: () => test,
  slopeAt: (significance) => 2 * significance ** 2,
});

export async function computeSignificance(
  analysis: Analysis,
  { mu, needed_luminosity: wanted }: SignificanceSettings,
  run: RunContext,
): Promise<SignificanceResult> {
  const { regions, exposure, options, change } = analysis;
  const { kind: _, ...found } = requireSensitivity(await significanceOf(modelOf(regions), { ...options, mu }, run));
  const alternatives = await alternativesOf(analysis, run);
  const tests = { exclusion: { trueMu: 0, testedMu: mu }, discovery: { trueMu: mu, testedMu: 0 } };
  const [exclusion, discovery] = (["exclusion", "discovery"] as const).map((goal) =>
    assess({ value: found[goal], error: found.errors[goal] }, alternatives, rootOf(tests[goal])),
  );
  return {
    ...found,
    ...exposure,
    supported:
      exclusion.supported === undefined || discovery.supported === undefined
        ? undefined
        : { exclusion: exclusion.supported, discovery: discovery.supported },
    budget: { exclusion: exclusion.budget, discovery: discovery.budget },
    baselines: await baselinesOf(analysis, mu, run),
    neededLuminosity: change || wanted === false ? undefined : await neededLuminosity(analysis, { mu, wanted }, run),
    warnings: [...found.warnings, ...scarcityWarnings(regions, Object.values(tests))],
  };
}
