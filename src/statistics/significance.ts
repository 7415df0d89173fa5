import { normalTail } from "../numerics/normal.ts";
import { geometricSteps } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import type { Work } from "../runtime/work.ts";
import { asymptoticDiscovery, asymptoticExclusion } from "./asymptotic.ts";
import { Experiment, NO_SIGNAL } from "./experiment.ts";
import { hull, ProfileScan } from "./fit/intervals.ts";
import { Measurement } from "./fit/measurement.ts";
import {
  type Estimate,
  type ExclusionTest,
  exactly,
  type MedianSignificance,
  significancePoint,
} from "./hypothesis-test.ts";
import { type Choice, chooseMethod, describeMethod, methodWarnings } from "./method.ts";
import type { BinnedModel } from "./model.ts";
import { MU } from "./profile/layout.ts";
import type { Profile } from "./profile/profile.ts";
import type {
  BestFit,
  InferenceOptions,
  NoSensitivity,
  ObservedSignificance,
  Significance,
  Significances,
} from "./results.ts";
import { type ExclusionDesign, ToyCalculator } from "./toys/calculator.ts";

export interface SignificanceOptions extends InferenceOptions {
  /** The signal strength that is tested, by default 1. */
  mu?: number;
}

const CURVE_POINTS = { formulae: 30, toys: 16, quickToys: 8 };
/** The curve spans these Asimov significances, which hold the 95% limit of either convention at any count. */
const CURVE_SPAN = { from: 0.4, to: 3.5 };
/** From this many events, the formulae draw the curve as well as its few toys would. */
const CURVE_COUNT = 100;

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
  const choice = headlineMethod(experiment, mu, options);
  const calculator = new ToyCalculator(experiment, options, work);
  const toys = choice.asymptotic ? undefined : calculator;

  const { exclusion, curve } = await exclusionTests(experiment, mu, options, { calculator, choice });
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
    method: describeMethod(choice, calculator.drawn),
    observed,
    curve: curve.map(significancePoint),
    warnings: [...methodWarnings(choice), ...calculator.warnings()],
  };
}

/** A strong signal shows in the bulk of the events, while a small excess may lie in a bin with almost none. */
function headlineMethod(experiment: Experiment, mu: number, options: InferenceOptions): Choice {
  const muHat = experiment.observed?.best.x[MU] ?? 0;
  const choices = (muHat > 0 ? [mu, muHat] : [mu]).map((each) => chooseMethod(experiment, each, options));
  return choices.find(({ holds }) => !holds) ?? choices[0];
}

const bothWays = (z: number): MedianSignificance => ({ byTail: exactly(z), paper: exactly(z) });

async function exclusionTests(
  experiment: Experiment,
  mu: number,
  options: InferenceOptions,
  { calculator, choice }: { calculator: ToyCalculator; choice: Choice },
): Promise<{ exclusion: ExclusionTest; curve: ExclusionTest[] }> {
  const [from, to] = [experiment.reach(CURVE_SPAN.from) ?? mu, experiment.reach(CURVE_SPAN.to) ?? mu];
  const z = Math.sqrt(experiment.asimov(0).statistic(mu));
  const test = async (mus: number[], asymptotic: boolean, design: ExclusionDesign): Promise<ExclusionTest[]> =>
    asymptotic ? mus.map((each) => asymptoticExclusion(experiment, each)) : calculator.exclusionTester(design)(mus);
  const [exclusion] = await test([mu], choice.asymptotic, { drawAt: [Math.min(mu, to)], z });

  // Fewer events may carry the sensitivity where the curve crosses the threshold than at μ.
  const there = chooseMethod(experiment, to / 2, options);
  const asymptotic = choice.asymptotic && (there.asymptotic || there.effectiveCount >= CURVE_COUNT);
  const count = asymptotic ? CURVE_POINTS.formulae : CURVE_POINTS[options.quick ? "quickToys" : "toys"];
  const others = geometricSteps(Math.min(from, mu / 2), Math.max(to, 1.25 * mu), count).filter(
    (other) => Math.abs(other / mu - 1) > 0.03,
  );
  const curve = [exclusion, ...(await test(others, asymptotic, { drawAt: [to / 2], z, rough: true }))];
  return { exclusion, curve: curve.sort((first, second) => first.mu - second.mu) };
}

function bestFitOf({ model }: Experiment, { data, best }: Profile): BestFit {
  const measurement = new Measurement(model);
  measurement.allowDeficit(data);
  const fit = measurement.fit(data, best.x);
  const { inner, curve } = new ProfileScan(fit, MU).profile();
  const points = curve.x.map((mu, at) => ({ mu, q: curve.y[at] }));
  return { mu: fit.best.x[MU], interval: [...hull(inner)], profile: points.filter(({ q }) => q < Infinity) };
}

/** The significance of the data against the background alone, by the method that suits their best fit. */
export async function observedDiscovery(model: BinnedModel, options: InferenceOptions, work: Work): Promise<number> {
  const experiment = Experiment.of(model);
  if (!experiment?.observed) return 0;
  const { asymptotic } = headlineMethod(experiment, experiment.observed.best.x[MU] || 1, options);
  const toys = asymptotic ? undefined : new ToyCalculator(experiment, options, work);
  return (await discoveryOf(experiment.observed, toys)).value;
}

async function discoveryOf(observed: Profile, toys?: ToyCalculator): Promise<Estimate> {
  const asymptotic = Math.sqrt(observed.statistic(0));
  return toys && asymptotic > 0 && asymptotic < Infinity ? toys.observedDiscovery(observed) : exactly(asymptotic);
}

async function observedSignificance(
  experiment: Experiment,
  observed: Profile,
  toys?: ToyCalculator,
): Promise<ObservedSignificance> {
  const { value, error } = await discoveryOf(observed, toys);
  return { ...bestFitOf(experiment, observed), p0: normalTail(value), discovery: value, error };
}
