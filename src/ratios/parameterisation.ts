import { compileScalar } from "../events/expressions/scalar.ts";
import { sum } from "../numerics/vectors.ts";
import { type Morphing, morph } from "./morphing/weights.ts";
import type { Range } from "./region.ts";

/** The factor on each component's normalised density, at values of the free parameters. Some may be negative. */
export type Coefficients = (parameters: ArrayLike<number>) => number[];

/** The values of all couplings, and which of them are free parameters. */
export interface Slice {
  point: number[];
  free: number[];
}

export type CoefficientFormula =
  /** Each expression's variables are the parameters, and then the component's own yield. */
  | { kind: "expressions"; expressions: string[]; yields: number[] }
  /** The components after the morphed ones have the coefficients `fixed`. */
  | { kind: "morphing"; morphing: Morphing; slice: Slice; fixed: number[] };

/** How the coefficients follow from the parameters, as plain data that can be sent to a thread. */
export interface Parameterisation {
  parameters: string[];
  ranges: Range[];
  /** The point at which yields are shown, and fits start. */
  nominal: number[];
  formula: CoefficientFormula;
  /** Whether the coefficients are scaled to sum to 1, for a fit of the shapes alone. */
  normalised?: boolean;
}

/** In a component's weight, the expected events of its own sample. */
export const OWN_YIELD = "yield";

export function couplingsAt({ point, free }: Slice, parameters: ArrayLike<number>): number[] {
  const couplings = [...point];
  for (let at = 0; at < free.length; at++) couplings[free[at]] = parameters[at];
  return couplings;
}

export function coefficientsOf(parameterisation: Parameterisation): Coefficients {
  const { parameters: names, formula, normalised } = parameterisation;
  if (normalised) return fractionsOf(parameterisation);
  if (formula.kind === "morphing") {
    const { morphing, slice, fixed } = formula;
    return (parameters) => {
      const { weights } = morph(morphing, couplingsAt(slice, parameters));
      return weights.map((weight, sample) => weight * morphing.yields[sample]).concat(fixed);
    };
  }
  const compiled = formula.expressions.map((expression) => compileScalar(expression, [...names, OWN_YIELD]));
  const values = new Float64Array(names.length + 1);
  return (parameters) => {
    values.set(parameters);
    return compiled.map((evaluate, component) => {
      values[names.length] = formula.yields[component];
      return evaluate(values);
    });
  };
}

/** The coefficients as shares of their sum. They are NaN where that is not positive. */
export function fractionsOf(parameterisation: Parameterisation): Coefficients {
  const coefficients = coefficientsOf({ ...parameterisation, normalised: false });
  return (parameters) => {
    const own = coefficients(parameters);
    const total = sum(own);
    return own.map((coefficient) => (total > 0 ? coefficient / total : Number.NaN));
  };
}

/** The derivatives of the coefficients by each parameter, from differences that stay within its range. */
export function slopesOf(coefficients: Coefficients, point: readonly number[], ranges: readonly Range[]): number[][] {
  return ranges.map(([low, high], at) => {
    const step = 1e-5 * Math.max(Math.abs(point[at]), 1e-3 * (high - low));
    const [from, to] = [Math.max(low, point[at] - step), Math.min(high, point[at] + step)];
    const [below, above] = [coefficients(point.with(at, from)), coefficients(point.with(at, to))];
    return above.map((coefficient, component) => (coefficient - below[component]) / (to - from) || 0);
  });
}
