import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import { sum } from "../../numerics/vectors.ts";
import { priorWidth } from "../profile/deviance.ts";
import type { Measurement } from "./measurement.ts";

/** The standard deviation of a fitted parameter by its cause, from linear propagation. */
export interface PropagatedError {
  /** From the fluctuation of the data. */
  statistical: number;
  /** From that of the simulated events in the templates. */
  calibration: number;
  /** From the constrained nuisance parameters that the bins share. */
  systematic: number;
  /** How far one more event in each bin moves the parameter. */
  influences: number[];
}

/** The errors of some parameters, for data that equal their expectation at `x`. */
export function errorsAt({ likelihood, fitter }: Measurement, x: Float64Array, wanted: number[]): PropagatedError[] {
  const { parameters, binCount } = likelihood.layout;
  const size = parameters.length;
  const data = likelihood.expected(x);
  likelihood.data = data;
  likelihood.value(x);
  const fisher = new Float64Array(size * size);
  likelihood.curvature(x, fisher);
  const isHeld = (at: number): boolean => fitter.bounds.lower[at] === fitter.bounds.upper[at];
  for (let at = 0; at < fisher.length; at++) if (isHeld(Math.floor(at / size)) || isHeld(at % size)) fisher[at] = 0;
  factorise(fisher, size);
  const bins = Array.from({ length: binCount }, (_, bin) => ({
    slopes: likelihood.slopesOfBin(x, bin).map((slope, at) => (isHeld(at) ? 0 : slope)),
    weight: data[bin] > 0 ? likelihood.terms.curvature(bin, data) : 0,
  }));
  return wanted.map((parameter) => {
    const covariance = new Float64Array(size).fill(1, parameter, parameter + 1);
    solveFactorised(fisher, size, covariance);
    const influences = bins.map(
      ({ slopes, weight }) => weight * sum(slopes.map((slope, at) => slope * covariance[at])),
    );
    const propagated = (varianceOf: (bin: number) => number): number =>
      Math.sqrt(sum(influences.map((influence, bin) => (influence === 0 ? 0 : influence ** 2 * varianceOf(bin)))));
    const shifts = parameters.map(({ constraint }, at) => (constraint ? covariance[at] / priorWidth(constraint) : 0));
    return {
      statistical: propagated((bin) => data[bin]),
      calibration: propagated((bin) => Math.max(0, 1 / bins[bin].weight - data[bin] * (1 + 1e-12))),
      systematic: Math.hypot(...shifts),
      influences,
    };
  });
}
