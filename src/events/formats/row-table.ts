/** Rows of numbers, gathered before it is known how many there will be. */
export class RowTable {
  readonly width: number;
  values: Float64Array;
  rows = 0;

  constructor(width: number) {
    this.width = width;
    this.values = new Float64Array(64 * width);
  }

  /** Adds a row of zeros, and gives its place in `values`, which may be a new array afterwards. */
  add(): number {
    const start = this.rows++ * this.width;
    if (start === this.values.length) {
      const grown = new Float64Array(2 * start);
      grown.set(this.values);
      this.values = grown;
    }
    return start;
  }

  field(index: number): Float64Array {
    const { values, width } = this;
    const field = new Float64Array(this.rows);
    for (let row = 0; row < field.length; row++) field[row] = values[row * width + index];
    return field;
  }
}
