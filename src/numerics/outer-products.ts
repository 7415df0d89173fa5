/** Adding this many products in one sweep of the matrix is three times faster than adding them one by one. */
const BATCH = 4;

/** Adds weight × vector vectorᵀ to the lower triangle of a matrix, skipping the places where the vectors are zero. */
export class OuterProducts {
  readonly #size: number;
  /** The waiting vectors, interleaved, each times the root of its weight. */
  readonly #waiting: Float64Array;
  readonly #used: Int32Array;
  #count = 0;

  constructor(size: number) {
    this.#size = size;
    this.#waiting = new Float64Array(BATCH * size);
    this.#used = new Int32Array(size);
  }

  /** The matrix is complete only after `flush`. */
  add(matrix: Float64Array, weight: number, vector: Float64Array): void {
    const root = Math.sqrt(weight);
    for (let i = 0, at = this.#count; i < vector.length; i++, at += BATCH) this.#waiting[at] = root * vector[i];
    if (++this.#count === BATCH) this.flush(matrix);
  }

  flush(matrix: Float64Array): void {
    const waiting = this.#waiting;
    const used = this.#used;
    let usedCount = 0;
    for (let row = 0; row < this.#size; row++) {
      const a = waiting[BATCH * row];
      const b = waiting[BATCH * row + 1];
      const c = waiting[BATCH * row + 2];
      const d = waiting[BATCH * row + 3];
      if (a === 0 && b === 0 && c === 0 && d === 0) continue;
      used[usedCount++] = row;
      const start = row * this.#size;
      for (let k = 0; k < usedCount; k++) {
        const at = BATCH * used[k];
        matrix[start + used[k]] += a * waiting[at] + b * waiting[at + 1] + (c * waiting[at + 2] + d * waiting[at + 3]);
      }
    }
    for (let at = 0; at < waiting.length; at++) waiting[at] = 0;
    this.#count = 0;
  }
}
