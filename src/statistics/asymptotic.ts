// The formulae of Cowan, Cranmer, Gross and Vitells, Eur. Phys. J. C 71 (2011) 1554.
import { logNormalTail } from "../numerics/normal.ts";
import type { Experiment } from "./experiment.ts";
import { BANDS, type ExclusionTest, exactly } from "./hypothesis-test.ts";

export function asymptoticExclusion(experiment: Experiment, mu: number): ExclusionTest {
  const z = Math.sqrt(experiment.asimov(0).statistic(mu));
  /** ln CLs of an outcome whose μ̂ lies `deviation` widths above zero. */
  const logCls = (deviation: number): number =>
    z === Infinity ? -Infinity : logNormalTail(z - deviation) - logNormalTail(-deviation);
  const q = experiment.observed?.statistic(mu);
  return {
    mu,
    byTail: exactly(z),
    paper: exactly(z),
    expected: BANDS.map((band) => exactly(logCls(band))),
    observed: q === undefined ? undefined : exactly(q === Infinity ? -Infinity : logCls(deviationOf(q, z))),
  };
}

/** μ̂/σ, by inverting Eq. (62). */
function deviationOf(q: number, z: number): number {
  if (q <= z * z) return z - Math.sqrt(q);
  return z > 0 ? (z * z - q) / (2 * z) : 0;
}

export const asymptoticDiscovery = (experiment: Experiment, mu: number): number =>
  Math.sqrt(experiment.asimov(mu).statistic(0));
