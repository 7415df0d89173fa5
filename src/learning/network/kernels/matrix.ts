// Matrices are stored by row, and their column counts are multiples of 8.

function multiplyAdd(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

/**
 * out = a × b, with the row `start` added to every row. Element (i, k) of `a` lies i × rowStep + k × depthStep bytes
 * in, so it may be read transposed. `rows` is a multiple of 4: a tile of 4 × 8 sums stays in registers.
 */
export function product(
  out: usize,
  a: usize,
  rowStep: usize,
  depthStep: usize,
  b: usize,
  start: usize,
  rows: usize,
  depth: usize,
  columns: usize,
): void {
  const width = columns * 4;
  for (let column: usize = 0; column < width; column += 32) {
    const end = b + column + depth * width;
    for (let row: usize = 0; row < rows; row += 4) {
      let left0 = v128.load(start + column);
      let right0 = v128.load(start + column, 16);
      let left1 = left0;
      let right1 = right0;
      let left2 = left0;
      let right2 = right0;
      let left3 = left0;
      let right3 = right0;
      let from = a + row * rowStep;
      let across = b + column;
      do {
        const left = v128.load(across);
        const right = v128.load(across, 16);
        let factor = v128.load32_splat(from);
        left0 = multiplyAdd(left0, factor, left);
        right0 = multiplyAdd(right0, factor, right);
        factor = v128.load32_splat(from + rowStep);
        left1 = multiplyAdd(left1, factor, left);
        right1 = multiplyAdd(right1, factor, right);
        factor = v128.load32_splat(from + 2 * rowStep);
        left2 = multiplyAdd(left2, factor, left);
        right2 = multiplyAdd(right2, factor, right);
        factor = v128.load32_splat(from + 3 * rowStep);
        left3 = multiplyAdd(left3, factor, left);
        right3 = multiplyAdd(right3, factor, right);
        from += depthStep;
        across += width;
      } while (across !== end);
      const to = out + row * width + column;
      v128.store(to, left0);
      v128.store(to, right0, 16);
      v128.store(to + width, left1);
      v128.store(to + width, right1, 16);
      v128.store(to + 2 * width, left2);
      v128.store(to + 2 * width, right2, 16);
      v128.store(to + 3 * width, left3);
      v128.store(to + 3 * width, right3, 16);
    }
  }
}

export function dot(a: usize, b: usize, width: usize): f32 {
  let sum = f32x4.splat(0);
  for (let at: usize = 0; at < width; at += 16) sum = multiplyAdd(sum, v128.load(a + at), v128.load(b + at));
  sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
  return f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
}

/** out = a × b, where `b` is one column, plus `start`. */
export function dotRows(out: usize, a: usize, b: usize, start: f32, rows: usize, columns: usize): void {
  const width = columns * 4;
  for (let row: usize = 0; row < rows; row++) {
    store<f32>(out + row * 4, start + dot(a + row * width, b, width));
  }
}

/** out = a × b, where `a` is one row. */
export function weighRows(out: usize, a: usize, b: usize, rows: usize, columns: usize): void {
  const width = columns * 4;
  for (let at: usize = 0; at < width; at += 32) {
    let left = f32x4.splat(0);
    let right = left;
    for (let row: usize = 0; row < rows; row++) {
      const factor = v128.load32_splat(a + row * 4);
      left = multiplyAdd(left, factor, v128.load(b + row * width + at));
      right = multiplyAdd(right, factor, v128.load(b + row * width + at, 16));
    }
    v128.store(out + at, left);
    v128.store(out + at, right, 16);
  }
}

/** out = a × b, where `a` is one column and `b` one row. */
export function outerProduct(out: usize, a: usize, b: usize, rows: usize, columns: usize): void {
  const width = columns * 4;
  for (let row: usize = 0; row < rows; row++) {
    const factor = v128.load32_splat(a + row * 4);
    for (let at: usize = 0; at < width; at += 16) {
      v128.store(out + row * width + at, f32x4.mul(factor, v128.load(b + at)));
    }
  }
}

/** Shortens each row, as a vector, by `amount` or to zero: the proximal step of the group lasso. */
export function shrinkRows(values: usize, rows: usize, columns: usize, amount: f32): void {
  const width = columns * 4;
  for (let row = values; row < values + rows * width; row += width) {
    const length = sqrt(dot(row, row, width));
    const factor = f32x4.splat(length > amount ? 1 - amount / length : 0);
    for (let at = row; at < row + width; at += 16) v128.store(at, f32x4.mul(factor, v128.load(at)));
  }
}

/** Writes four floats from each of four places as the columns of a block, whose rows are `width` bytes apart. */
function transposeBlock(out: usize, width: usize, first: usize, second: usize, third: usize, fourth: usize): void {
  const upperLeft = v128.shuffle<f32>(v128.load(first), v128.load(second), 0, 4, 1, 5);
  const lowerLeft = v128.shuffle<f32>(v128.load(first), v128.load(second), 2, 6, 3, 7);
  const upperRight = v128.shuffle<f32>(v128.load(third), v128.load(fourth), 0, 4, 1, 5);
  const lowerRight = v128.shuffle<f32>(v128.load(third), v128.load(fourth), 2, 6, 3, 7);
  v128.store(out, v128.shuffle<f64>(upperLeft, upperRight, 0, 2));
  v128.store(out + width, v128.shuffle<f64>(upperLeft, upperRight, 1, 3));
  v128.store(out + 2 * width, v128.shuffle<f64>(lowerLeft, lowerRight, 0, 2));
  v128.store(out + 3 * width, v128.shuffle<f64>(lowerLeft, lowerRight, 1, 3));
}

/** Both counts are multiples of 4. */
export function transpose(out: usize, a: usize, rows: usize, columns: usize): void {
  const width = columns * 4;
  for (let row: usize = 0; row < rows; row += 4) {
    for (let at: usize = 0; at < width; at += 16) {
      const from = a + row * width + at;
      inline.always(
        transposeBlock(out + at * rows + row * 4, rows * 4, from, from + width, from + 2 * width, from + 3 * width),
      );
    }
  }
}

/** The transpose of the `count` rows of `a` that the u32 at `list` name. Both counts are multiples of 4. */
export function pickRows(out: usize, a: usize, list: usize, count: usize, columns: usize): void {
  const width = columns * 4;
  for (let entry: usize = 0; entry < count * 4; entry += 16) {
    const first = a + load<u32>(list + entry) * width;
    const second = a + load<u32>(list + entry, 4) * width;
    const third = a + load<u32>(list + entry, 8) * width;
    const fourth = a + load<u32>(list + entry, 12) * width;
    for (let at: usize = 0; at < width; at += 16) {
      inline.always(
        transposeBlock(out + at * count + entry, count * 4, first + at, second + at, third + at, fourth + at),
      );
    }
  }
}
