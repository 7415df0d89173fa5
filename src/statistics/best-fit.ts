import { findPositiveRoot } from "../numerics/roots.ts";
import { linearSteps } from "../numerics/vectors.ts";
import { type Experiment, signalAndBackground } from "./experiment.ts";
import { MU } from "./profile/layout.ts";
import type { Fit, Profile } from "./profile/profile.ts";
import type { BestFit } from "./results.ts";

const PROFILE_POINTS = 41;
/** The profile is given out to this −2 ln λ. */
const PROFILE_HEIGHT = 10;

/** μ may go negative until a cell expects nothing. A filled cell forbids that by itself; an empty one needs a bound. */
export function lowestMu(experiment: Experiment, profile: Profile): number {
  const { signal } = signalAndBackground(experiment.model);
  const background = profile.expectedAt(0);
  const bound = (lowest: number, events: number, cell: number): number =>
    events > 0 && profile.data[cell] === 0 ? Math.max(lowest, 0 - background[cell] / events) : lowest;
  return signal.reduce(bound, -Infinity);
}

/** The fit in which μ may be negative, as in Eq. (8) of Arganda et al. */
export const unboundedFit = (experiment: Experiment, profile: Profile): Fit =>
  profile.fitWithin(profile.best.x, lowestMu(experiment, profile), Infinity);

export function bestFitOf(experiment: Experiment, profile: Profile): BestFit {
  const lowest = lowestMu(experiment, profile);
  const best = unboundedFit(experiment, profile);
  const mu = best.x[MU];
  const q = (at: number): number => (at < lowest ? Infinity : Math.max(0, 2 * (profile.at(at).value - best.value)));
  const edge = (side: number, height: number, tolerance: number): number => {
    if (side < 0 && lowest > -Infinity && q(lowest) <= height) return lowest;
    const rise = (away: number): number => Math.sqrt(q(mu + side * away)) - Math.sqrt(height);
    return mu + side * (findPositiveRoot(rise, experiment.scale * Math.sqrt(height), tolerance) ?? Infinity);
  };
  const interval: [number, number] = [edge(-1, 1, 1e-6), edge(1, 1, 1e-6)];
  const [from, to] = [-1, 1].map((side) => {
    const end = edge(side, PROFILE_HEIGHT, 0.01);
    return Number.isFinite(end) ? end : mu + side * PROFILE_HEIGHT * experiment.scale;
  });
  const points = linearSteps(from, to, PROFILE_POINTS).map((at) => ({ mu: at, q: q(at) }));
  return { mu, interval, profile: points.filter((point) => point.q < Infinity) };
}
