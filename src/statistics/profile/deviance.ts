import type { Constraint } from "./layout.ts";

/** −ln P(count | mean) + ln P(count | count). Counts need not be whole. */
export function poissonDeviance(count: number, mean: number): number {
  if (count === 0) return mean;
  if (!(mean > 0)) return Infinity;
  const d = (mean - count) / count;
  if (Math.abs(d) > 0.01) return mean - count - count * Math.log(mean / count);
  // The series keeps the digits that large counts would lose in the difference.
  return count * d * d * (1 / 2 - d * (1 / 3 - d * (1 / 4 - d * (1 / 5 - d * (1 / 6 - d / 7)))));
}

/** The same for an auxiliary measurement, given the value of its parameter. */
export function constraintDeviance({ gaussian, scale }: Constraint, measured: number, value: number): number {
  if (!gaussian) return poissonDeviance(measured, value * scale);
  const pull = (value - measured) / scale;
  return (pull * pull) / 2;
}

/** The width of a constraint in units of its parameter. */
export const priorWidth = ({ gaussian, scale }: Constraint): number => (gaussian ? scale : scale ** -0.5);

/** The mean of an auxiliary measurement. */
export const auxiliaryMean = ({ gaussian, scale }: Constraint, value: number): number =>
  gaussian ? value : value * scale;
