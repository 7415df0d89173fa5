import { BINS, FEATURE_BYTES, GRADIENTS, STRIDE } from "./layout";

function addTo(bin: usize, pair: v128): void {
  v128.store(bin, f64x2.add(v128.load(bin), pair));
}

/**
 * Adds rows to the histograms of 1, 2 or 4 features: those in `list`, or else the first `count`. Every call is
 * inlined, so that the tests of `width` and `isListed` are settled by the compiler.
 */
function addFeatures(
  width: i32,
  isListed: bool,
  chunk: usize,
  feature: usize,
  list: usize,
  count: usize,
  to: usize,
): void {
  const bins = chunk + feature * STRIDE;
  const histogram = to + feature * FEATURE_BYTES;
  for (let entry: usize = 0; entry < count; entry++) {
    const row = isListed ? <usize>load<u16>(list + (entry << 1)) : entry;
    const pair = f64x2.promote_low_f32x4(v128.load64_zero(chunk + (row << 3), GRADIENTS));
    addTo(histogram + ((<usize>load<u8>(bins + row, BINS)) << 4), pair);
    if (width === 1) continue;
    addTo(histogram + FEATURE_BYTES + ((<usize>load<u8>(bins + row, BINS + STRIDE)) << 4), pair);
    if (width === 2) continue;
    addTo(histogram + 2 * FEATURE_BYTES + ((<usize>load<u8>(bins + row, BINS + 2 * STRIDE)) << 4), pair);
    addTo(histogram + 3 * FEATURE_BYTES + ((<usize>load<u8>(bins + row, BINS + 3 * STRIDE)) << 4), pair);
  }
}

/** Goes through the features a few at a time, so that their bins stay in the L1 cache. */
function addRows(isListed: bool, chunk: usize, features: usize, list: usize, count: usize, histogram: usize): void {
  let feature: usize = 0;
  for (; feature + 4 <= features; feature += 4) {
    inline.always(addFeatures(4, isListed, chunk, feature, list, count, histogram));
  }
  if (features & 2) inline.always(addFeatures(2, isListed, chunk, feature, list, count, histogram));
  if (features & 1) inline.always(addFeatures(1, isListed, chunk, features - 1, list, count, histogram));
}

export function addAllRows(chunk: usize, features: usize, rows: usize, histogram: usize): void {
  inline.always(addRows(false, chunk, features, 0, rows, histogram));
}

export function addListedRows(chunk: usize, features: usize, list: usize, count: usize, histogram: usize): void {
  inline.always(addRows(true, chunk, features, list, count, histogram));
}

/**
 * Reads a byte from each cache line of a chunk's gradients and bins. Memory serves them several times faster in order
 * than as the scattered rows of small leaves. The sum is given only so that the reads are not optimised away.
 */
export function prefetch(chunk: usize, features: usize): i32 {
  let sum = 0;
  for (let line = chunk + GRADIENTS; line < chunk + BINS + features * STRIDE; line += 64) sum += load<u8>(line);
  return sum;
}

/** Turns the threads' parts of one feature's bins, which lie `stride` apart, into running sums, and empties them. */
export function gatherParts(sums: usize, parts: usize, stride: usize, count: usize): void {
  for (let other = parts + stride, left = count - 1; left > 0; left--, other += stride) {
    for (let offset: usize = 0; offset < FEATURE_BYTES; offset += 16) {
      addTo(parts + offset, v128.load(other + offset));
      v128.store(other + offset, f64x2.splat(0));
    }
  }
  let running = f64x2.splat(0);
  for (let offset: usize = 0; offset < FEATURE_BYTES; offset += 16) {
    running = f64x2.add(running, v128.load(parts + offset));
    v128.store(sums + offset, running);
    v128.store(parts + offset, f64x2.splat(0));
  }
}

/** Takes a new leaf's events out of one feature's running sums of the leaf that they left. */
export function subtractBins(parent: usize, child: usize): void {
  for (let offset: usize = 0; offset < FEATURE_BYTES; offset += 16) {
    v128.store(parent + offset, f64x2.sub(v128.load(parent + offset), v128.load(child + offset)));
  }
}
