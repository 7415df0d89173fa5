import { normalTail } from "../numerics/normal.ts";
import { geometricSteps } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import { asymptoticDiscovery, asymptoticExclusion } from "./asymptotic.ts";
import { bestFitOf } from "./best-fit.ts";
import { Experiment, NO_SIGNAL } from "./experiment.ts";
import {
  type Estimate,
  type ExclusionTest,
  exactly,
  type MedianSignificance,
  significancePoint,
} from "./hypothesis-test.ts";
import { chooseMethod, describeMethod, methodWarnings } from "./method.ts";
import type { BinnedModel } from "./model.ts";
import type { Profile } from "./profile/profile.ts";
import type { InferenceOptions, NoSensitivity, ObservedSignificance, Significance, Significances } from "./results.ts";
import { ToyCalculator } from "./toys/calculator.ts";

export interface SignificanceOptions extends InferenceOptions {
  /** The signal strength that is tested, by default 1. */
  mu?: number;
}

const CURVE_POINTS = { formulae: 30, toys: 16, quickToys: 8 };
/** The curve spans these Asimov significances, which hold the 95% limit of either convention at any count. */
const CURVE_SPAN = { from: 0.4, to: 3.5 };

/** The median exclusion and discovery significances of a signal, and what any observed data say. */
export async function significanceOf(
  model: BinnedModel,
  options: SignificanceOptions,
  work: Work,
): Promise<Significance | NoSensitivity> {
  const { mu = 1 } = options;
  if (!(mu > 0 && mu < Infinity)) throw new InputError(`The signal strength is ${mu}. It must be above zero.`);
  const experiment = Experiment.of(model);
  if (!experiment) return NO_SIGNAL;
  const choice = chooseMethod(experiment, mu, options);
  const toys = choice.asymptotic ? undefined : new ToyCalculator(experiment, options, work, leastZ(experiment, mu));

  const { exclusion, curve } = await exclusionTests(experiment, mu, options, toys);
  const discovery = (await toys?.discovery(mu)) ?? bothWays(asymptoticDiscovery(experiment, mu));
  const observed = experiment.observed && (await observedSignificance(experiment, experiment.observed, toys));
  const part = (key: keyof Estimate): Significances => ({
    exclusion: exclusion.byTail[key],
    discovery: discovery.byTail[key],
    paper: { exclusion: exclusion.paper[key], discovery: discovery.paper[key] },
  });
  return {
    kind: "found",
    mu,
    ...part("value"),
    errors: part("error"),
    method: describeMethod(choice, toys?.drawn ?? 0),
    observed,
    curve: curve.map(significancePoint),
    warnings: [...methodWarnings(choice), ...(toys?.warnings() ?? [])],
  };
}

/** An observed deficit needs no toys, and so does not count. */
function leastZ(experiment: Experiment, mu: number): number {
  const observed = experiment.observed?.statistic(0) || Infinity;
  return Math.sqrt(Math.min(experiment.asimov(0).statistic(mu), experiment.asimov(mu).statistic(0), observed));
}

const bothWays = (z: number): MedianSignificance => ({ byTail: exactly(z), paper: exactly(z) });

async function exclusionTests(
  experiment: Experiment,
  mu: number,
  { quick }: InferenceOptions,
  toys?: ToyCalculator,
): Promise<{ exclusion: ExclusionTest; curve: ExclusionTest[] }> {
  const [from, to] = [experiment.reach(CURVE_SPAN.from) ?? mu, experiment.reach(CURVE_SPAN.to) ?? mu];
  const count = toys ? CURVE_POINTS[quick ? "quickToys" : "toys"] : CURVE_POINTS.formulae;
  const others = geometricSteps(Math.min(from, mu / 2), Math.max(to, 1.25 * mu), count).filter(
    (other) => Math.abs(other / mu - 1) > 0.03,
  );
  const test = async (mus: number[], drawAt: number[], rough: boolean): Promise<ExclusionTest[]> =>
    toys?.exclusionTester({ drawAt, rough })(mus) ?? mus.map((each) => asymptoticExclusion(experiment, each));
  const [exclusion] = await test([mu], [Math.min(mu, to)], false);
  const curve = [exclusion, ...(await test(others, [to / 2], true))];
  return { exclusion, curve: curve.sort((first, second) => first.mu - second.mu) };
}

async function observedSignificance(
  experiment: Experiment,
  observed: Profile,
  toys?: ToyCalculator,
): Promise<ObservedSignificance> {
  const asymptotic = Math.sqrt(observed.statistic(0));
  const { value, error } =
    toys && asymptotic > 0 && asymptotic < Infinity ? await toys.observedDiscovery(observed) : exactly(asymptotic);
  return { ...bestFitOf(experiment, observed), p0: normalTail(value), discovery: value, error };
}
