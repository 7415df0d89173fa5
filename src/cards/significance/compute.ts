import { asymptoticDiscovery } from "../../statistics/asymptotic.ts";
import { type Baselines, countingSignificance } from "../../statistics/baselines/baselines.ts";
import { modelOf } from "../../statistics/densities/assembly.ts";
import { significanceOf } from "../../statistics/significance.ts";
import type { RunContext } from "../card.ts";
import { alternativesOf, assess, requireSensitivity, scarcityWarnings } from "../likelihood/budget.ts";
import type { Analysis } from "../likelihood/inference.ts";
import type { SignificanceSettings } from "./card.ts";
import { neededLuminosity } from "./needed-luminosity.ts";
import type { SignificanceResult } from "./result.ts";

async function baselinesOf({ likelihood, exposure, change }: Analysis, mu: number, run: RunContext): Promise<Baselines> {
  if (likelihood.baselines && !change) return likelihood.baselines(mu, run);
  const yields = { signal: mu * exposure.signalYield, background: exposure.backgroundYield };
  return { counting: countingSignificance(yields), cuts: {} };
}

export async function computeSignificance(
  analysis: Analysis,
  { mu, needed_luminosity: wantsLuminosity }: SignificanceSettings,
  run: RunContext,
): Promise<SignificanceResult> {
  const { regions, exposure, options, change } = analysis;
  const { kind: _, ...found } = requireSensitivity(await significanceOf(modelOf(regions), { ...options, mu }, run));
  const alternatives = await alternativesOf(analysis, run);
  const exclusion = assess({ value: found.exclusion, error: found.errors.exclusion }, alternatives, (experiment) =>
    Math.sqrt(experiment.asimov(0).statistic(mu)),
  );
  const discovery = assess({ value: found.discovery, error: found.errors.discovery }, alternatives, (experiment) =>
    asymptoticDiscovery(experiment, mu),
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
    neededLuminosity: wantsLuminosity && !change ? await neededLuminosity(analysis, mu, run) : undefined,
    warnings: [...found.warnings, ...scarcityWarnings(regions, mu)],
  };
}
