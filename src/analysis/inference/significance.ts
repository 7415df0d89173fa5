import type { Work } from "../../runtime/work.ts";
import type { Significance } from "../../statistics/results.ts";
import { significanceOf } from "../../statistics/significance.ts";
import { type Baselines, countingSignificance } from "../baselines/baselines.ts";
import type { Exposure } from "../likelihood.ts";
import { modelOf } from "../simulation-error.ts";
import type { ErrorBudget } from "./budget.ts";
import { alternativesOf, assess, type Measure, scarcityWarnings } from "./budget.ts";
import type { AsimovTest } from "./influence.ts";
import { type LuminosityRequest, type NeededLuminosity, neededLuminosity } from "./needed-luminosity.ts";
import { requireSensitivity, type Search } from "./search.ts";

export interface SignificanceResult extends Exposure, Omit<Significance, "kind"> {
  /** With the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: { exclusion: number; discovery: number };
  budget: { exclusion: ErrorBudget; discovery: ErrorBudget };
  baselines: Baselines;
  neededLuminosity?: NeededLuminosity;
  warnings: string[];
}

async function baselinesOf({ likelihood, exposure, options }: Search, mu: number, work: Work): Promise<Baselines> {
  if (likelihood.baselines && !options.quick) return likelihood.baselines(mu, work);
  const yields = { signal: mu * exposure.signalYield, background: exposure.backgroundYield };
  return { counting: countingSignificance(yields), cuts: {} };
}

const rootOf = (test: AsimovTest): Measure => ({
  valueIn: (experiment) => Math.sqrt(experiment.asimov(test.trueMu).statistic(test.testedMu)),
  testAt: () => test,
  slopeAt: (significance) => 2 * significance ** 2,
});

export async function computeSignificance(
  search: Search,
  { mu, wanted }: LuminosityRequest,
  work: Work,
): Promise<SignificanceResult> {
  const { regions, exposure, options } = search;
  const { kind: _, ...found } = requireSensitivity(await significanceOf(modelOf(regions), { ...options, mu }, work));
  const alternatives = await alternativesOf(search, work);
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
    baselines: await baselinesOf(search, mu, work),
    neededLuminosity:
      options.quick || wanted === false ? undefined : await neededLuminosity(search, { mu, wanted }, work),
    warnings: [...found.warnings, ...scarcityWarnings(regions, Object.values(tests))],
  };
}
