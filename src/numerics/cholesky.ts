/** A pivot is kept above this share of its diagonal element, so that a singular matrix still gives a step. */
const LEAST_PIVOT = 1e-13;

/** Replaces the lower triangle of a positive semi-definite matrix, stored by rows, with its Cholesky factor. */
export function factorise(matrix: Float64Array, size: number): void {
  for (let row = 0; row < size; row++) {
    const start = row * size;
    for (let column = 0; column <= row; column++) {
      const other = column * size;
      const element = matrix[start + column];
      let rest = element;
      for (let k = 0; k < column; k++) rest -= matrix[start + k] * matrix[other + k];
      if (column < row) matrix[start + column] = rest / matrix[other + column];
      else matrix[start + row] = element > 0 ? Math.sqrt(Math.max(rest, LEAST_PIVOT * element)) : 1;
    }
  }
}

/** Replaces `vector` with the solution x of LLᵀx = vector. */
export function solveFactorised(factor: Float64Array, size: number, vector: Float64Array): void {
  for (let row = 0; row < size; row++) {
    const start = row * size;
    let rest = vector[row];
    for (let k = 0; k < row; k++) rest -= factor[start + k] * vector[k];
    vector[row] = rest / factor[start + row];
  }
  for (let row = size - 1; row >= 0; row--) {
    const start = row * size;
    const solved = vector[row] / factor[start + row];
    vector[row] = solved;
    for (let k = 0; k < row; k++) vector[k] -= factor[start + k] * solved;
  }
}
