import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import type { Bounds } from "../../numerics/minimiser.ts";
import type { NegativeLogLikelihood } from "./likelihood.ts";

/** The step of the differences, as a share of each parameter's error with the others held. */
const STEP = 1e-4;

/**
 * The rows of the inverse Hessian at a minimum, from differences of the analytic gradient. A parameter that rests on
 * a bound is held there. The likelihood is left evaluated at `x`.
 */
export function covarianceAt(
  likelihood: NegativeLogLikelihood,
  x: Float64Array,
  { lower, upper }: Bounds,
): Float64Array[] {
  const size = x.length;
  const [above, below] = [new Float64Array(size), new Float64Array(size)];
  const estimate = new Float64Array(size * size);
  likelihood.value(x, above);
  likelihood.curvature(x, estimate);
  const isFree = (index: number): boolean =>
    x[index] > lower[index] && x[index] < upper[index] && estimate[index * size + index] > 0;

  const hessian = new Float64Array(size * size);
  for (let row = 0; row < size; row++) {
    if (!isFree(row)) continue;
    const step = STEP / Math.sqrt(estimate[row * size + row]);
    const sides =
      likelihood.value(x.with(row, x[row] + step), above) + likelihood.value(x.with(row, x[row] - step), below);
    for (let column = 0; column <= row; column++) {
      const exact = (above[column] - below[column]) / (2 * step);
      if (isFree(column)) hessian[row * size + column] = sides < Infinity ? exact : estimate[row * size + column];
    }
  }
  likelihood.value(x, above);
  factorise(hessian, size);
  return Array.from(x, (_, row) => {
    const unit = x.map((_, column) => (column === row && isFree(row) ? 1 : 0));
    solveFactorised(hessian, size, unit);
    return unit;
  });
}
