import { factorise } from "../../numerics/cholesky.ts";
import { dot } from "../../numerics/vectors.ts";
import type { Random } from "../../runtime/random.ts";
import type { BinTerms } from "./bin-terms.ts";
import type { PlacedCovariances } from "./layout.ts";
import type { Prediction } from "./prediction.ts";

/**
 * The statistical error of one channel's prediction. With the factors aₜ on templates whose yields have the covariance
 * C, a bin's mean has the error σ = √(aᵀCa). Profiling every template's own fluctuation comes to one Gaussian shift of
 * the bin by a multiple of σ (Conway, arXiv:1103.0354), which `BinTerms` solves for. A Gaussian holds for weights of
 * either sign, and the errors of samples that share their events cancel as their weights do.
 */
export class TemplateErrors {
  readonly #predictions: Prediction[];
  readonly #slots: Int32Array;
  /** Two templates for each pair. */
  readonly #pairs: Int32Array;
  /** For each bin, the covariance of every pair, doubled where the templates differ. */
  readonly #rows: Float64Array[];
  readonly #products: Float64Array;
  readonly #byScale: Float64Array;
  #choleskyFactors?: Float64Array[];

  constructor({ firstTemplate, templateCount, covariances, slots }: PlacedCovariances, predictions: Prediction[]) {
    this.#predictions = predictions.slice(firstTemplate, firstTemplate + templateCount);
    this.#slots = slots;
    this.#pairs = Int32Array.from(covariances.flatMap(({ first, second }) => [first, second]));
    this.#rows = Array.from(slots, (_, bin) =>
      Float64Array.from(covariances, ({ first, second, values }) => (first === second ? 1 : 2) * values[bin]),
    );
    this.#products = new Float64Array(covariances.length);
    this.#byScale = new Float64Array(templateCount);
  }

  /** Writes each bin's σ to its slot, for the predictions as they are. */
  update(slotYields: Float64Array): void {
    const [pairs, products, predictions, slots] = [this.#pairs, this.#products, this.#predictions, this.#slots];
    for (let pair = 0; pair < products.length; pair++) {
      products[pair] = predictions[pairs[2 * pair]].scale * predictions[pairs[2 * pair + 1]].scale;
    }
    for (let bin = 0; bin < slots.length; bin++) {
      slotYields[slots[bin]] = Math.sqrt(Math.max(0, dot(products, this.#rows[bin])));
    }
  }

  /** Adds the part of the solved terms' gradient that comes from the change of σ. */
  addSlopes({ yields, slopes }: BinTerms, gradient: Float64Array): void {
    const [pairs, predictions, slots] = [this.#pairs, this.#predictions, this.#slots];
    const byProduct = this.#products.fill(0);
    for (let bin = 0; bin < slots.length; bin++) {
      const sigma = yields[slots[bin]];
      if (sigma === 0) continue;
      const byVariance = slopes[slots[bin]] / (2 * sigma);
      const row = this.#rows[bin];
      for (let pair = 0; pair < byProduct.length; pair++) byProduct[pair] += byVariance * row[pair];
    }
    const byScale = this.#byScale.fill(0);
    for (let pair = 0; pair < byProduct.length; pair++) {
      byScale[pairs[2 * pair]] += byProduct[pair] * predictions[pairs[2 * pair + 1]].scale;
      byScale[pairs[2 * pair + 1]] += byProduct[pair] * predictions[pairs[2 * pair]].scale;
    }
    for (let at = 0; at < byScale.length; at++) predictions[at].addScaleSlopes(byScale[at], gradient);
  }

  /** Adds to each template's offsets a fluctuation such as another simulation of this size would have. */
  fluctuate(random: Random): void {
    const predictions = this.#predictions;
    const size = predictions.length;
    this.#choleskyFactors ??= this.#rows.map((row) => this.#choleskyFactorOf(row));
    const normals = new Float64Array(size);
    for (const [bin, factor] of this.#choleskyFactors.entries()) {
      for (let row = 0; row < size; row++) {
        normals[row] = random.normal();
        let offset = 0;
        for (let column = 0; column <= row; column++) offset += factor[row * size + column] * normals[column];
        predictions[row].offsets[bin] += offset;
      }
    }
  }

  #choleskyFactorOf(row: Float64Array): Float64Array {
    const size = this.#predictions.length;
    const matrix = new Float64Array(size * size);
    for (const [pair, value] of row.entries()) {
      const [first, second] = this.#pairs.subarray(2 * pair);
      matrix[second * size + first] = first === second ? value : value / 2;
    }
    return covarianceRoot(matrix, size);
  }
}

/** Replaces the lower triangle of a covariance with its Cholesky factor. A variable with no variance gets none. */
export function covarianceRoot(matrix: Float64Array, size: number): Float64Array {
  const isFixed = Array.from({ length: size }, (_, row) => !(matrix[row * size + row] > 0));
  factorise(matrix, size);
  for (const [row, fixed] of isFixed.entries()) if (fixed) matrix[row * size + row] = 0;
  return matrix;
}
