// The sums over bins of ../fused-channel.ts. Every pointer is to 64-bit floats. A row has `width` bytes, a multiple of
// 64, and its bins beyond the last are zero.

function multiplyAdd(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

function total(sum: v128): f64 {
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
}

/** The next factor from `at` on that is not zero, or `end`. */
function nextFactor(at: usize, end: usize): usize {
  while (at < end && load<f64>(at) === 0) at += 8;
  return at;
}

/** out = Σ factors[r] × rows[r], four rows in each sweep. A zero must follow the last factor. */
export function combineRows(out: usize, rows: usize, factors: usize, count: usize, width: usize): void {
  const end = factors + 8 * count;
  memory.fill(out, 0, width);
  for (let first = inline.always(nextFactor(factors, end)); first < end; ) {
    const second = inline.always(nextFactor(first + 8, end));
    const third = inline.always(nextFactor(min(second + 8, end), end));
    const fourth = inline.always(nextFactor(min(third + 8, end), end));
    const a = v128.load64_splat(first);
    const b = v128.load64_splat(second);
    const c = v128.load64_splat(third);
    const d = v128.load64_splat(fourth);
    const rowA = rows + ((first - factors) >> 3) * width;
    const rowB = second < end ? rows + ((second - factors) >> 3) * width : rowA;
    const rowC = third < end ? rows + ((third - factors) >> 3) * width : rowA;
    const rowD = fourth < end ? rows + ((fourth - factors) >> 3) * width : rowA;
    for (let at: usize = 0; at < width; at += 16) {
      const left = multiplyAdd(f64x2.mul(a, v128.load(rowA + at)), b, v128.load(rowB + at));
      const right = multiplyAdd(f64x2.mul(c, v128.load(rowC + at)), d, v128.load(rowD + at));
      v128.store(out + at, f64x2.add(v128.load(out + at), f64x2.add(left, right)));
    }
    first = inline.always(nextFactor(min(fourth + 8, end), end));
  }
}

/** out[r] = rows[r] · vector, four rows in each sweep. Both `rows` and `out` have room up to a multiple of 4. */
export function projectRows(out: usize, rows: usize, vector: usize, count: usize, width: usize): void {
  for (let row: usize = 0; row < count; row += 4) {
    const rowA = rows + row * width;
    const rowB = rowA + width;
    const rowC = rowB + width;
    const rowD = rowC + width;
    let a = f64x2.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let at: usize = 0; at < width; at += 16) {
      const values = v128.load(vector + at);
      a = multiplyAdd(a, values, v128.load(rowA + at));
      b = multiplyAdd(b, values, v128.load(rowB + at));
      c = multiplyAdd(c, values, v128.load(rowC + at));
      d = multiplyAdd(d, values, v128.load(rowD + at));
    }
    store<f64>(out + 8 * row, total(a));
    store<f64>(out + 8 * row, total(b), 8);
    store<f64>(out + 8 * row, total(c), 16);
    store<f64>(out + 8 * row, total(d), 24);
  }
}

export function multiplyRows(out: usize, a: usize, b: usize, width: usize): void {
  for (let at: usize = 0; at < width; at += 16) v128.store(out + at, f64x2.mul(v128.load(a + at), v128.load(b + at)));
}

/** Those of ../../profile/bin-terms.ts, which says what they are for. */
const CLIP_WIDTH: f64 = 0.01;
const EMPTY_CURVATURE: f64 = 1e-3;

/** The series in z = (ν − n)/(ν + n) keeps the digits that large counts would lose, and is quicker than a logarithm. */
function poissonDeviance(count: f64, mean: f64): f64 {
  const z = (mean - count) / (mean + count);
  const square = z * z;
  if (square > 0.01) return mean - count - count * Math.log(mean / count);
  const tail = 1.0 / 9 + square * (1.0 / 11 + square * (1.0 / 13 + square / 15));
  return z * (mean - count - 2 * count * square * (1.0 / 3 + square * (1.0 / 5 + square * (1.0 / 7 + square * tail))));
}

/**
 * The bins' Poisson terms, each minimised over a Gaussian shift of the given variance, as `BinTerms` has them. From
 * `given` on lie four rows: yields, variances, counts, and the shifts' auxiliary data. From `found` on, it writes three:
 * the slopes in the yields, those in the variances, and the shifted means.
 */
export function solveBins(found: usize, given: usize, bins: usize, width: usize): f64 {
  let sum: f64 = 0;
  for (let at: usize = 0; at < 8 * bins; at += 8) {
    const variance = load<f64>(given + width + at);
    const count = load<f64>(given + 2 * width + at);
    let mean = load<f64>(given + at);
    let byVariance: f64 = 0;
    if (variance > 0) {
      const measured = load<f64>(given + 3 * width + at);
      const sigma = measured === 0 ? 1 : sqrt(variance);
      mean += measured * sigma;
      const gap = mean - variance;
      const t =
        count > 0
          ? (2 * (mean - count)) / (mean + variance + sqrt(gap * gap + 4 * count * variance))
          : max(0, min(1, (mean + CLIP_WIDTH) / (variance + CLIP_WIDTH)));
      mean -= t * variance;
      sum += (t * t * variance) / 2;
      byVariance = measured === 0 ? (-t * t) / 2 : (t * (measured / sigma - t)) / 2;
    }
    let slope: f64;
    if (count > 0) {
      if (!(mean > 0)) return Infinity;
      slope = 1 - count / mean;
      sum += inline.always(poissonDeviance(count, mean));
    } else {
      slope = max(0, min(1, 1 + mean / CLIP_WIDTH));
      sum += mean >= 0 ? mean : (CLIP_WIDTH / 2) * (slope * slope - 1);
    }
    store<f64>(found + at, slope);
    store<f64>(found + width + at, byVariance);
    store<f64>(found + 2 * width + at, mean);
  }
  return sum;
}

/** The second derivative of each solved term in its yield. */
export function binCurvatures(out: usize, found: usize, given: usize, bins: usize, width: usize): void {
  for (let at: usize = 0; at < 8 * bins; at += 8) {
    const variance = max(0, load<f64>(given + width + at));
    const count = load<f64>(given + 2 * width + at);
    const mean = load<f64>(found + 2 * width + at);
    const ofEmpty = mean >= 0 ? EMPTY_CURVATURE / (1 + mean) : mean > -CLIP_WIDTH ? 1 / (CLIP_WIDTH + variance) : 0;
    store<f64>(out + at, count > 0 ? count / (mean * mean + count * variance) : ofEmpty);
  }
}
