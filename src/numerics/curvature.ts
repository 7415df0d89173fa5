// Two ways to keep an estimate H of a Hessian, and to solve Newton's equation with it.
import { factorise, solveFactorised } from "./cholesky.ts";
import { dot } from "./vectors.ts";

/** H = diagonal + Σ row rowᵀ. A likelihood has a row for each bin. */
export interface SumOfSquares {
  count: number;
  /** The rows lie this far apart. It is even, and any padding is zero. */
  rowLength: number;
  write(x: Float64Array, rows: Float64Array, diagonal: Float64Array): void;
}

export interface CurvatureSource {
  /**
   * Adds to the lower triangle of `matrix` (zeroed, by rows) a positive semi-definite estimate of the Hessian, such
   * as the Fisher information. `x` is always that of the latest call of `value`.
   */
  curvature(x: Float64Array, matrix: Float64Array): void;
  /** The same estimate in parts, which is quicker to solve where the rows are fewer than the variables. */
  squares?: SumOfSquares;
}

export interface Curvature {
  take(x: Float64Array): void;
  /** Prepares `solve`, leaving out the variables that are held. */
  factorise(held: Uint8Array): void;
  /** Replaces a vector, which is zero where the variables are held, with H⁻¹ times it. */
  solve(vector: Float64Array): void;
  /** vᵀHv. */
  squaredLength(vector: Float64Array): number;
}

export const curvatureOf = (source: CurvatureSource, size: number): Curvature =>
  source.squares && size >= 8 && source.squares.count < 0.8 * size
    ? new LowRankCurvature(source.squares, size)
    : new DenseCurvature(source, size);

class DenseCurvature implements Curvature {
  readonly #source: CurvatureSource;
  readonly #size: number;
  readonly #matrix: Float64Array;
  readonly #factor: Float64Array;

  constructor(source: CurvatureSource, size: number) {
    this.#source = source;
    this.#size = size;
    this.#matrix = new Float64Array(size * size);
    this.#factor = new Float64Array(size * size);
  }

  take(x: Float64Array): void {
    this.#source.curvature(x, this.#matrix.fill(0));
  }

  factorise(held: Uint8Array): void {
    const size = this.#size;
    const factor = this.#factor;
    factor.set(this.#matrix);
    for (let i = 0; i < size; i++) {
      if (!held[i]) continue;
      for (let k = 0; k < size; k++) factor[i * size + k] = factor[k * size + i] = 0;
    }
    factorise(factor, size);
  }

  solve(vector: Float64Array): void {
    solveFactorised(this.#factor, this.#size, vector);
  }

  squaredLength(vector: Float64Array): number {
    const size = this.#size;
    let total = 0;
    for (let row = 0; row < size; row++) {
      let across = (this.#matrix[row * size + row] * vector[row]) / 2;
      for (let k = 0; k < row; k++) across += this.#matrix[row * size + k] * vector[k];
      total += 2 * across * vector[row];
    }
    return total;
  }
}

/** These two take four rows at a time, which halves the loads. The last four may repeat a row. */
function multiplyRows(rows: Float64Array, count: number, vector: Float64Array, into: Float64Array, at: number): void {
  const { length } = vector;
  for (let row = 0; row < count; row += 4) {
    const second = Math.min(row + 1, count - 1);
    const third = Math.min(row + 2, count - 1);
    const fourth = Math.min(row + 3, count - 1);
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0; i < length; i++) {
      const element = vector[i];
      a += element * rows[row * length + i];
      b += element * rows[second * length + i];
      c += element * rows[third * length + i];
      d += element * rows[fourth * length + i];
    }
    into[at + row] = a;
    into[at + second] = b;
    into[at + third] = c;
    into[at + fourth] = d;
  }
}

function subtractRows(vector: Float64Array, rows: Float64Array, rowLength: number, factors: Float64Array): void {
  const count = factors.length;
  for (let row = 0; row < count; row += 4) {
    const first = row * rowLength;
    const second = Math.min(row + 1, count - 1) * rowLength;
    const third = Math.min(row + 2, count - 1) * rowLength;
    const fourth = Math.min(row + 3, count - 1) * rowLength;
    const a = factors[row];
    const b = row + 1 < count ? factors[row + 1] : 0;
    const c = row + 2 < count ? factors[row + 2] : 0;
    const d = row + 3 < count ? factors[row + 3] : 0;
    for (let i = 0; i < vector.length; i++) {
      vector[i] -= a * rows[first + i] + b * rows[second + i] + (c * rows[third + i] + d * rows[fourth + i]);
    }
  }
}

/**
 * Solves (D + JᵀJ) d = r by Woodbury's identity, in the space of the rows. The variables with a diagonal term are
 * eliminated, which leaves M = 1 + J D⁻¹ Jᵀ. The few without one, the "free" variables, have the matrix JᵀM⁻¹J.
 */
class LowRankCurvature implements Curvature {
  readonly #squares: SumOfSquares;
  readonly #rows: Float64Array;
  readonly #diagonal: Float64Array;
  /** D⁻¹, or 0 for a variable that is free or held. */
  readonly #inverse: Float64Array;
  readonly #scaled: Float64Array;
  /** The Cholesky factor of M. */
  readonly #factor: Float64Array;
  readonly #inRows: Float64Array;
  readonly #free: number[] = [];
  /** M⁻¹ times the column of each free variable. */
  readonly #columns: Float64Array[] = [];
  #freeFactor = new Float64Array();
  readonly #freeStep: Float64Array;

  constructor(squares: SumOfSquares, size: number) {
    const { count, rowLength } = squares;
    this.#squares = squares;
    this.#rows = new Float64Array(count * rowLength);
    this.#diagonal = new Float64Array(size);
    this.#inverse = new Float64Array(rowLength);
    this.#scaled = new Float64Array(rowLength);
    this.#factor = new Float64Array(count * count);
    this.#inRows = new Float64Array(count);
    this.#freeStep = new Float64Array(size);
  }

  take(x: Float64Array): void {
    this.#squares.write(x, this.#rows, this.#diagonal);
  }

  factorise(held: Uint8Array): void {
    const { count, rowLength } = this.#squares;
    const rows = this.#rows;
    const inverse = this.#inverse;
    const scaled = this.#scaled;
    const factor = this.#factor;
    this.#free.length = 0;
    for (let i = 0; i < held.length; i++) {
      const term = this.#diagonal[i];
      inverse[i] = held[i] || term === 0 ? 0 : 1 / term;
      if (!held[i] && term === 0) this.#free.push(i);
    }
    for (let row = 0; row < count; row++) {
      for (let i = 0; i < rowLength; i++) scaled[i] = inverse[i] * rows[row * rowLength + i];
      multiplyRows(rows, row + 1, scaled, factor, row * count);
      factor[row * count + row] += 1;
    }
    factorise(factor, count);
    this.#factoriseFree();
  }

  #factoriseFree(): void {
    const { count, rowLength } = this.#squares;
    const free = this.#free;
    if (this.#freeFactor.length < free.length ** 2) this.#freeFactor = new Float64Array(free.length ** 2);
    for (let k = 0; k < free.length; k++) {
      this.#columns[k] ??= new Float64Array(count);
      const column = this.#columns[k];
      for (let row = 0; row < count; row++) column[row] = this.#rows[row * rowLength + free[k]];
      solveFactorised(this.#factor, count, column);
      for (let other = 0; other <= k; other++) {
        this.#freeFactor[k * free.length + other] = this.#alongColumn(free[other], column);
      }
    }
    factorise(this.#freeFactor, free.length);
  }

  #alongColumn(variable: number, inRows: Float64Array): number {
    const { rowLength } = this.#squares;
    let total = 0;
    for (let row = 0; row < inRows.length; row++) total += this.#rows[row * rowLength + variable] * inRows[row];
    return total;
  }

  solve(vector: Float64Array): void {
    const { count, rowLength } = this.#squares;
    const rows = this.#rows;
    const inverse = this.#inverse;
    const scaled = this.#scaled;
    const free = this.#free;
    const freeStep = this.#freeStep;
    // This becomes Jd.
    const moved = this.#inRows;
    for (let i = 0; i < vector.length; i++) scaled[i] = inverse[i] * vector[i];
    multiplyRows(rows, count, scaled, moved, 0);
    solveFactorised(this.#factor, count, moved);
    for (let k = 0; k < free.length; k++) freeStep[k] = vector[free[k]] - this.#alongColumn(free[k], moved);
    solveFactorised(this.#freeFactor, free.length, freeStep);
    for (let k = 0; k < free.length; k++) {
      for (let row = 0; row < count; row++) moved[row] += freeStep[k] * this.#columns[k][row];
    }
    subtractRows(vector, rows, rowLength, moved);
    for (let i = 0; i < vector.length; i++) vector[i] *= inverse[i];
    for (let k = 0; k < free.length; k++) vector[free[k]] = freeStep[k];
  }

  squaredLength(vector: Float64Array): number {
    this.#scaled.set(vector);
    multiplyRows(this.#rows, this.#squares.count, this.#scaled, this.#inRows, 0);
    let total = dot(this.#inRows, this.#inRows);
    for (let i = 0; i < vector.length; i++) total += this.#diagonal[i] * vector[i] ** 2;
    return total;
  }
}
