import { factorise, solveFactorised } from "../../numerics/cholesky.ts";

/** A combination of functions is damped once it is as small as the noise of this many events would make it. */
const DAMPING_EVENTS = 10;

/**
 * Gives the coefficients of the first `size` functions whose sum is nearest to a change of the density over the
 * density, from the sums of the functions under that change. The hidden units of a network are nearly dependent, and
 * what tells them apart is mostly noise, so this is a ridge regression.
 */
export function projector(
  products: Float64Array,
  size: number,
  effectiveEvents: number,
): (change: Float64Array) => Float64Array {
  const stride = Math.sqrt(products.length);
  const matrix = new Float64Array(size * size);
  for (let row = 0; row < size; row++) {
    matrix.set(products.subarray(row * stride, row * stride + row + 1), row * size);
    matrix[row * (size + 1)] *= 1 + DAMPING_EVENTS / Math.max(1, effectiveEvents);
  }
  factorise(matrix, size);
  return (change) => {
    const coefficients = change.slice(0, size);
    solveFactorised(matrix, size, coefficients);
    return coefficients;
  };
}
