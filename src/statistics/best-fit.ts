import { findPositiveRoot } from "../numerics/roots.ts";
import { linearSteps } from "../numerics/vectors.ts";
import type { Experiment } from "./experiment.ts";
import { signalAndBackground } from "./model.ts";
import { MU } from "./profile/layout.ts";
import type { Fit, Profile } from "./profile/profile.ts";
import type { BestFit } from "./results.ts";

const PROFILE_POINTS = 31;
/** The profile is given out to this −2 ln λ. */
const PROFILE_HEIGHT = 10;

/** μ may go negative until it cancels the fitted background of some bin. */
export function lowestMu(experiment: Experiment, profile: Profile): number {
  const { signal } = signalAndBackground(experiment.model);
  const background = profile.expectedAt(0);
  const bound = (lowest: number, events: number, bin: number): number =>
    events > 0 ? Math.max(lowest, 0 - background[bin] / events) : lowest;
  return signal.reduce(bound, -experiment.mostMu);
}

/** The fit in which μ may be negative, as in Eq. (8) of Arganda et al. */
export const unboundedFit = (experiment: Experiment, profile: Profile): Fit =>
  profile.fitWithin(profile.best.x, lowestMu(experiment, profile), Infinity);

export function bestFitOf(experiment: Experiment, profile: Profile): BestFit {
  const lowest = lowestMu(experiment, profile);
  const best = unboundedFit(experiment, profile);
  const mu = best.x[MU];
  const q = (at: number): number => Math.max(0, 2 * (profile.at(Math.max(lowest, at)).value - best.value));
  const edge = (side: number, height: number, tolerance: number): number => {
    const rise = (away: number): number => Math.sqrt(q(mu + side * away)) - Math.sqrt(height);
    const room = side < 0 ? mu - lowest : experiment.mostMu;
    const away = room > 0 ? findPositiveRoot(rise, experiment.scale * Math.sqrt(height), tolerance, room) : 0;
    const end = Math.max(lowest, mu + side * (away ?? Infinity));
    return end > -experiment.mostMu ? end : -Infinity;
  };
  const interval: [number, number] = [edge(-1, 1, 1e-6), edge(1, 1, 1e-6)];
  const [from, to] = [-1, 1].map((side) => {
    const end = edge(side, PROFILE_HEIGHT, 0.01);
    return Number.isFinite(end) ? end : mu + side * PROFILE_HEIGHT * experiment.scale;
  });
  const points = linearSteps(from, to, PROFILE_POINTS).map((at) => ({ mu: at, q: q(at) }));
  return { mu, interval, profile: points.filter((point) => point.q < Infinity) };
}
