// The covariance of the features' sums, which the data's own fluctuation and that of the simulation make up.
import { factorise, solveFactorised } from "../../numerics/cholesky.ts";
import { OuterProducts } from "../../numerics/outer-products.ts";
import { clamp, dot, sum } from "../../numerics/vectors.ts";
import type { PoolSketch } from "./feature-sums.ts";
import { type TestableFunctions, testableFunctions } from "./testable-functions.ts";

/** Adds Σ weight × g gᵀ over a sketch's events to the lower triangle of a matrix, where g are the functions. */
function addProducts(matrix: Float64Array, { values }: PoolSketch, weights: ArrayLike<number>): void {
  const [outer, row] = [new OuterProducts(values.length), new Float64Array(values.length)];
  for (let event = 0; event < weights.length; event++) {
    for (let k = 0; k < row.length; k++) row[k] = values[k][event];
    outer.add(matrix, weights[event], row);
  }
  outer.flush(matrix);
}

/** Keeps a matrix regular where some functions depend on others, as the powers of a flag do. */
const RIDGE = 1e-7;

export function factorised(matrix: Float64Array): Float64Array {
  const [factor, size] = [matrix.slice(), Math.sqrt(matrix.length)];
  for (let k = 0; k < size; k++) factor[k * (size + 1)] *= 1 + RIDGE;
  factorise(factor, size);
  return factor;
}

export function solved(factor: Float64Array, vector: Float64Array): Float64Array {
  const solution = vector.slice();
  solveFactorised(factor, vector.length, solution);
  return solution;
}

/** A relative change of the density is believed only within these bounds, since a polynomial is wild in the tails. */
const CHANGES = { least: -0.8, most: 3 };

/** The noise of the sums, for some factors on the processes. */
export class SumsNoise {
  /** The covariance of the data's sums less the simulation's, if the nuisance parameters changed no shape. */
  readonly nominal: Float64Array;
  readonly testable: TestableFunctions;
  /** That of the data's sums alone. */
  readonly #ofData: Float64Array;
  /** What each event of a sketch adds to the expected count, and to the simulation's variance. */
  readonly #pools: { sketch: PoolSketch; counts: Float64Array; variances: Float64Array }[];

  constructor(sketches: PoolSketch[], factors: number[]) {
    this.#ofData = new Float64Array(sketches[0].values.length ** 2);
    this.#pools = sketches.map((sketch) => {
      const [expected, shape] = [new Float64Array(sketch.chances.length), new Float64Array(sketch.chances.length)];
      for (const [at, weights] of sketch.weights.entries()) {
        for (let event = 0; event < weights.length; event++) {
          expected[event] += factors[sketch.processes[at]] * weights[event];
          shape[event] += Math.abs(weights[event]);
        }
      }
      const sizes = expected.map(Math.abs);
      const [kept, unit] = [Math.abs(sum(expected)) / sum(sizes) || 0, sum(shape) || 1];
      // Each pool is given one more event, so that a few events where it alone reaches cannot fail the test.
      const counts = sizes.map((value, event) => kept * value + shape[event] / unit);
      addProducts(this.#ofData, sketch, counts);
      return { sketch, counts, variances: expected.map((value, event) => value * value * sketch.chances[event]) };
    });
    this.nominal = this.#ofData.slice();
    for (const { sketch, variances } of this.#pools) addProducts(this.nominal, sketch, variances);
    this.testable = testableFunctions(
      this.nominal,
      this.#pools.map(({ sketch, counts, variances }) => ({ values: sketch.values, counts, variances })),
    );
    this.#addMargins(this.#ofData);
    this.#addMargins(this.nominal);
  }

  #addMargins(matrix: Float64Array): void {
    const { margins } = this.testable;
    for (const [k, margin] of margins.entries()) matrix[k * (margins.length + 1)] += margin;
  }

  /**
   * The covariance of the data's sums less the simulation's, once the nuisance parameters have moved the sums this far.
   * `curvature` is the second-order part of that move, which interpolated templates get only roughly.
   */
  after(moved: Float64Array): { covariance: Float64Array; curvature: Float64Array } {
    const coefficients = solved(factorised(this.#ofData), moved);
    const [covariance, curvature] = [new Float64Array(this.nominal.length), new Float64Array(moved.length)];
    for (const { sketch, counts, variances } of this.#pools) {
      const changes = new Float64Array(counts.length);
      for (const [k, column] of sketch.values.entries())
        for (let event = 0; event < changes.length; event++) changes[event] += coefficients[k] * column[event];
      const bounded = changes.map((change) => clamp(change, CHANGES.least, CHANGES.most));
      addProducts(
        covariance,
        sketch,
        counts.map((count, event) => count * (1 + bounded[event]) + variances[event]),
      );
      const squares = new Float32Array(counts.map((count, event) => (count * bounded[event] ** 2) / 2));
      for (const [k, column] of sketch.values.entries()) curvature[k] += dot(column, squares);
    }
    this.#addMargins(covariance);
    return { covariance, curvature };
  }
}
