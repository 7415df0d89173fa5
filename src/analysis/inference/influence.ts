import { sum } from "../../numerics/vectors.ts";
import { signalAndBackground } from "../../statistics/model.ts";
import type { ByRole } from "../bins/grid.ts";
import type { Region } from "../region.ts";

/** A test of one signal strength on the Asimov data of another. */
export interface AsimovTest {
  trueMu: number;
  testedMu: number;
  /** The bins' means at the tested μ once nuisance parameters are fitted. By default, the nominal ones. */
  fitted?: ArrayLike<number>;
}

/** How the statistic q of a test depends on the simulation of one class. */
export interface Influence {
  /** dq / d ln(yield). */
  slope: number;
  /** The standard deviation of q from the finite number of simulated events. */
  spread: number;
}

/**
 * Propagates each bin's statistical error to q = 2 Σ [ν − n + n ln(n/ν)] + constraints, where a template enters both
 * the Asimov data n and the fitted means ν. As q is a minimum, the change of the fitted parameters does not count.
 */
export function influenceOn(regions: readonly Region[], { trueMu, testedMu, fitted }: AsimovTest): ByRole<Influence> {
  const bins = regions.flatMap(({ model, simulation }) => {
    const { signal, background } = signalAndBackground(model);
    return signal.map((s, bin) => ({
      s,
      b: background[bin],
      errors: { signal: simulation?.signal[bin] ?? 0, background: simulation?.background[bin] ?? 0 },
    }));
  });
  const slopes = bins.map(({ s, b }, bin): ByRole<number> => {
    const count = trueMu * s + b;
    const mean = fitted?.[bin] ?? testedMu * s + b;
    const slopeOf = (inData: number, inMean: number): number =>
      mean > 0 ? 2 * ((1 - count / mean) * inMean + (count > 0 ? inData * Math.log(count / mean) : 0)) : 0;
    return { signal: slopeOf(trueMu * s, testedMu * s), background: slopeOf(b, mean - testedMu * s) };
  });
  const [signal, background] = (["signal", "background"] as const).map((role) => ({
    slope: sum(slopes.map((slope) => slope[role])),
    spread: Math.sqrt(sum(slopes.map((slope, bin) => (slope[role] * bins[bin].errors[role]) ** 2))),
  }));
  return { signal, background };
}

/** The number of unweighted events that would know the yields that matter as well. Not finite if none is simulated. */
export const carryingEvents = ({ slope, spread }: Influence): number => (slope / spread) ** 2;
