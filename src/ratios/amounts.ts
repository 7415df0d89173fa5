import { compileScalar } from "../events/expressions/scalar.ts";
import { sum } from "../numerics/vectors.ts";
import { type Morphing, morph } from "./morphing/weights.ts";
import type { Range } from "./region.ts";

/** The factor on each component's normalised density, at values of the free parameters. Some may be negative. */
export type Amounts = (parameters: ArrayLike<number>) => number[];

/** The values of all couplings, and which of them are free parameters. */
export interface Slice {
  point: number[];
  free: number[];
}

/** How the amounts follow from the parameters, as plain data that can be sent to a thread. */
export type Rule =
  /** Each expression's variables are `names`: the parameters, and then the component's own yield. */
  | { kind: "expressions"; expressions: string[]; names: string[]; yields: number[] }
  /** The components after the morphed ones have the amounts `fixed`. */
  | { kind: "morphing"; morphing: Morphing; slice: Slice; fixed: number[] };

export function couplingsAt({ point, free }: Slice, parameters: ArrayLike<number>): number[] {
  const couplings = [...point];
  for (let at = 0; at < free.length; at++) couplings[free[at]] = parameters[at];
  return couplings;
}

export function amountsOf(rule: Rule): Amounts {
  if (rule.kind === "morphing") {
    const { morphing, slice, fixed } = rule;
    return (parameters) => {
      const { weights } = morph(morphing, couplingsAt(slice, parameters));
      return weights.map((weight, sample) => weight * morphing.yields[sample]).concat(fixed);
    };
  }
  const compiled = rule.expressions.map((expression) => compileScalar(expression, rule.names));
  const values = new Float64Array(rule.names.length);
  return (parameters) => {
    values.set(parameters);
    return compiled.map((evaluate, component) => {
      values[values.length - 1] = rule.yields[component];
      return evaluate(values);
    });
  };
}

/** The same shapes with a fixed total. They are NaN where the amounts do not sum to a positive number. */
export const scaledTo =
  (total: number, amounts: Amounts): Amounts =>
  (parameters) => {
    const own = amounts(parameters);
    const ownTotal = sum(own);
    return own.map((amount) => (ownTotal > 0 ? (amount * total) / ownTotal : Number.NaN));
  };

/** The derivatives of the amounts by each parameter, from differences that stay within its range. */
export function slopesOf(amounts: Amounts, point: ArrayLike<number>, ranges: readonly Range[]): number[][] {
  const moved: number[] = [];
  for (let at = 0; at < point.length; at++) moved.push(point[at]);
  return ranges.map(([low, high], at) => {
    const step = 1e-5 * Math.max(Math.abs(point[at]), 1e-3 * (high - low));
    const ends = [Math.max(low, point[at] - step), Math.min(high, point[at] + step)];
    const [below, above] = ends.map((end) => amounts(moved.with(at, end)));
    return above.map((amount, component) => (amount - below[component]) / (ends[1] - ends[0]) || 0);
  });
}
