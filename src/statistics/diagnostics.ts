import { dot, sum } from "../numerics/vectors.ts";
import { InputError } from "../runtime/errors.ts";
import { lowestMu, unboundedFit } from "./best-fit.ts";
import { Experiment, NO_SIGNAL } from "./experiment.ts";
import { type BinnedModel, binCountOf } from "./model.ts";
import { covarianceAt } from "./profile/covariance.ts";
import { priorWidth } from "./profile/deviance.ts";
import { type Constraint, MU } from "./profile/layout.ts";
import type { Likelihood } from "./profile/likelihood.ts";
import type { Profile } from "./profile/profile.ts";
import type { FitDiagnostics, FittedChannel, Pull } from "./results.ts";

const MOST_REFITTED = 20;

/** Pulls, impacts and yields at the best fit to the observed data or, without any, to the expected data at μ = 1. */
export function diagnose(model: BinnedModel): FitDiagnostics {
  const experiment = Experiment.of(model, { keepBins: true });
  if (!experiment) throw new InputError(`${NO_SIGNAL.reason} There is nothing to fit.`);
  const profile = experiment.observed ?? experiment.asimov(1);
  const { likelihood } = experiment;
  const { x } = unboundedFit(experiment, profile);
  const bounds = likelihood.bounds();
  bounds.lower[MU] = lowestMu(experiment, profile);
  const covariance = covarianceAt(likelihood, x, bounds);

  // These read the likelihood's state at the best fit, so they come before the fits that find the impacts.
  const bins = likelihood.layout.binFactors.map((_, bin) => fittedBin(likelihood, x, covariance, bin));
  const channels = fittedChannels(model, likelihood, bins);
  const pulls = [...parameterPulls(experiment, profile, x, covariance), ...bins.flatMap((bin) => bin.pulls)];
  const size = ({ impact }: Pull): number => Math.max(Math.abs(impact.up), Math.abs(impact.down));
  return { mu: x[MU], channels, pulls: pulls.sort((first, second) => size(second) - size(first)) };
}

function againstPrior(value: number, error: number, prior?: Constraint): Pick<Pull, "pull" | "constraint"> {
  if (!prior) return {};
  const nominal = prior.gaussian ? prior.observed : prior.observed / prior.scale;
  return { pull: (value - nominal) / priorWidth(prior), constraint: error / priorWidth(prior) };
}

/** The largest impacts come from new fits with the parameter held one error away; the rest are first order. */
function parameterPulls(experiment: Experiment, profile: Profile, x: Float64Array, covariance: Float64Array[]): Pull[] {
  const { layout } = experiment;
  const { fitter } = profile;
  const lowest = lowestMu(experiment, profile);
  const errors = covariance.map((row, index) => Math.sqrt(row[index]));
  const firstOrder = errors.map((error, index) => (error > 0 ? covariance[index][MU] / error : 0));
  const refit = (index: number, side: number): number => {
    const { lower, upper } = layout.parameters[index];
    const moved = x.with(index, Math.min(upper, Math.max(lower, x[index] + side * errors[index])));
    const value = fitter.holding([[index, moved[index]]], () =>
      fitter.fitMuWithin(profile.data, moved, lowest, Infinity),
    );
    return value !== undefined && value < Infinity ? moved[MU] - x[MU] : side * firstOrder[index];
  };
  return [...layout.parameters.entries()]
    .filter(([index, { lower, upper }]) => index !== MU && lower < upper)
    .sort(([first], [second]) => Math.abs(firstOrder[second]) - Math.abs(firstOrder[first]))
    .map(([index, { name, constraint }], rank) => {
      const [up, down] = [1, -1].map((side) => (rank < MOST_REFITTED ? refit(index, side) : side * firstOrder[index]));
      const [value, error] = [x[index], errors[index]];
      return { name, value, error, ...againstPrior(value, error, constraint), impact: { up, down } };
    });
}

interface FittedBin {
  error: number;
  pulls: Pull[];
}

/** A bin's factors have a spread of their own, and also follow the parameters so as to keep its mean near the data. */
function fittedBin(likelihood: Likelihood, x: Float64Array, covariance: Float64Array[], bin: number): FittedBin {
  const { terms, data, layout } = likelihood;
  const slopes = likelihood.slopesOfBin(x, bin);
  const withParameters = new Float64Array(covariance.map((row) => dot(row, slopes)));
  const throughParameters = Math.max(0, dot(slopes, withParameters));
  const stiffness = terms.curvature(bin, data);
  const factors = layout.binFactors[bin].map((factor) => {
    const variance = terms.priorVariance(factor, data);
    const events = Math.max(0, terms.yields[factor.datum]);
    return { factor, variance, withYield: variance * events, spread: variance * events ** 2 };
  });
  const pulls = factors.map(({ factor, variance, withYield }): Pull => {
    const value = terms.factors[factor.datum];
    const error = Math.sqrt(variance - withYield ** 2 * stiffness * (1 - stiffness * throughParameters));
    const up = error > 0 ? (-withYield * stiffness * withParameters[MU]) / error : 0;
    return { name: factor.name, value, error, ...againstPrior(value, error, factor), impact: { up, down: -up } };
  });
  const spread = sum(factors.map((each) => each.spread));
  const kept = Math.max(0, 1 - spread * stiffness);
  return { error: Math.sqrt(spread * kept + kept ** 2 * throughParameters), pulls };
}

function fittedChannels(model: BinnedModel, likelihood: Likelihood, bins: FittedBin[]): FittedChannel[] {
  const { factors, means } = likelihood.terms;
  const predictions = [...likelihood.predictions];
  return model.channels.map((channel) => {
    const own = predictions.splice(0, channel.templates.length);
    const range = [own[0].firstBin, own[0].firstBin + binCountOf(channel)] as const;
    return {
      name: channel.name,
      templates: own.map(({ yields, slots }, index) => ({
        name: channel.templates[index].name,
        yields: Array.from(yields, (events, bin) => events * factors[slots[bin]]),
      })),
      total: Array.from(means.subarray(...range), (mean) => Math.max(0, mean)),
      errors: bins.slice(...range).map(({ error }) => error),
    };
  });
}
