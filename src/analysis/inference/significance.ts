import type { Work } from "../../runtime/work.ts";
import { asymptoticDiscovery, asymptoticExclusion } from "../../statistics/asymptotic.ts";
import { Experiment } from "../../statistics/experiment.ts";
import type { BinnedModel } from "../../statistics/model.ts";
import type { GoodnessOfFit, Significance } from "../../statistics/results.ts";
import { significanceOf } from "../../statistics/significance.ts";
import { type Baselines, countingSignificance } from "../baselines/baselines.ts";
import { poorFitWarnings } from "../goodness.ts";
import type { Exposure } from "../likelihood.ts";
import { choiceOf, type ObservableChoice } from "../region.ts";
import { modelOf } from "../simulation-error.ts";
import { regionWarnings } from "../warnings.ts";
import { alternativesOf, assess, differsNotably, type ErrorBudget, type Measure, scarcityWarnings } from "./budget.ts";
import type { AsimovTest } from "./influence.ts";
import { type LuminosityRequest, type NeededLuminosity, neededLuminosity } from "./needed-luminosity.ts";
import { byFormulae, byPlainScore, requireSensitivity, type Search } from "./search.ts";

export interface SignificanceResult extends Exposure, Omit<Significance, "kind"> {
  /** With the simulation's statistical error profiled, where the headline leaves it out. */
  supported?: { exclusion: number; discovery: number };
  /** What asymptotic formulae give, where the result is from toys or exact sums. `observed` is for a discovery. */
  asymptotic?: { exclusion: number; discovery: number; observed?: number };
  /** Where the efficient score was tried. */
  observable?: ObservableChoice;
  /** What the plain score gives, where the efficient score was chosen. */
  plain?: { exclusion: number; discovery: number; observed?: number };
  budget: { exclusion: ErrorBudget; discovery: ErrorBudget };
  baselines: Baselines;
  neededLuminosity?: NeededLuminosity;
  /** With data. */
  goodness_of_fit?: GoodnessOfFit;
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

function asymptoticSignificances(model: BinnedModel, mu: number): SignificanceResult["asymptotic"] {
  const experiment = Experiment.of(model) as Experiment;
  return {
    exclusion: asymptoticExclusion(experiment, mu).byTail.value,
    discovery: asymptoticDiscovery(experiment, mu),
    observed: experiment.observed && Math.sqrt(experiment.observed.statistic(0)),
  };
}

export async function computeSignificance(
  search: Search,
  { mu, wanted }: LuminosityRequest,
  work: Work,
): Promise<SignificanceResult> {
  const { regions, exposure, options } = search;
  const model = modelOf(regions);
  const { kind: _, ...found } = requireSensitivity(await significanceOf(model, { ...options, mu }, work));
  const plain = await byPlainScore(search, (other) => significanceOf(other, { ...options, mu }, work));
  const alternatives = await alternativesOf(search, work);
  const tests = { exclusion: { trueMu: 0, testedMu: mu }, discovery: { trueMu: mu, testedMu: 0 } };
  const [exclusion, discovery] = (["exclusion", "discovery"] as const).map((goal) =>
    assess({ value: found[goal], error: found.errors[goal] }, alternatives, rootOf(tests[goal])),
  );
  return {
    ...found,
    ...exposure,
    goodness_of_fit: search.goodness,
    asymptotic: await byFormulae(search, found.method, () => asymptoticSignificances(model, mu)),
    observable: choiceOf(regions),
    plain: plain && { exclusion: plain.exclusion, discovery: plain.discovery, observed: plain.observed?.discovery },
    supported:
      exclusion.supported === undefined || discovery.supported === undefined
        ? undefined
        : { exclusion: exclusion.supported, discovery: discovery.supported },
    budget: { exclusion: exclusion.budget, discovery: discovery.budget },
    baselines: await baselinesOf(search, mu, work),
    neededLuminosity:
      options.quick || wanted === false ? undefined : await neededLuminosity(search, { mu, wanted }, work),
    warnings: [
      ...poorFitWarnings(search.goodness),
      ...regionWarnings(regions),
      ...found.warnings,
      ...scarcityWarnings(regions, Object.values(tests)),
    ],
  };
}

/** Whether the simulation supports a significance over 10% weaker than a projected one. */
export const isSignificanceUnsupported = ({ supported, exclusion, discovery }: SignificanceResult): boolean =>
  differsNotably(exclusion, supported?.exclusion) || differsNotably(discovery, supported?.discovery);
