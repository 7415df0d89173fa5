import { BAND_FEATURES, BINS, FEATURE_BYTES, GRADIENTS, STRIDE } from "./layout";

function addTo(bin: usize, pair: v128): void {
  v128.store(bin, f64x2.add(v128.load(bin), pair));
}

/**
 * Adds one row to the histograms of up to five features, from their columns or from a band. It loads all before it
 * stores any, which is faster. Every call is inlined, so that the compiler settles the tests of `width` and `inBand`.
 */
function addRow(width: usize, inBand: bool, bins: usize, gradients: v128, to: usize): void {
  const pair = f64x2.promote_low_f32x4(gradients);
  const at0 = to + ((<usize>load<u8>(bins)) << 4);
  const at1 = width > 1 ? to + ((<usize>(inBand ? load<u8>(bins, 1) : load<u8>(bins, STRIDE))) << 4) : 0;
  const at2 = width > 2 ? to + ((<usize>(inBand ? load<u8>(bins, 2) : load<u8>(bins, 2 * STRIDE))) << 4) : 0;
  const at3 = width > 3 ? to + ((<usize>(inBand ? load<u8>(bins, 3) : load<u8>(bins, 3 * STRIDE))) << 4) : 0;
  const at4 = width > 4 ? to + ((<usize>(inBand ? load<u8>(bins, 4) : load<u8>(bins, 4 * STRIDE))) << 4) : 0;
  const sum0 = f64x2.add(v128.load(at0), pair);
  const sum1 = width > 1 ? f64x2.add(v128.load(at1, FEATURE_BYTES), pair) : pair;
  const sum2 = width > 2 ? f64x2.add(v128.load(at2, 2 * FEATURE_BYTES), pair) : pair;
  const sum3 = width > 3 ? f64x2.add(v128.load(at3, 3 * FEATURE_BYTES), pair) : pair;
  const sum4 = width > 4 ? f64x2.add(v128.load(at4, 4 * FEATURE_BYTES), pair) : pair;
  v128.store(at0, sum0);
  if (width > 1) v128.store(at1, sum1, FEATURE_BYTES);
  if (width > 2) v128.store(at2, sum2, 2 * FEATURE_BYTES);
  if (width > 3) v128.store(at3, sum3, 3 * FEATURE_BYTES);
  if (width > 4) v128.store(at4, sum4, 4 * FEATURE_BYTES);
}

/** Adds the rows in `list`, or else the first `count`, to the histograms of `width` features from `feature` on. */
function addFeatures(
  width: usize,
  isListed: bool,
  chunk: usize,
  feature: usize,
  list: usize,
  count: usize,
  to: usize,
): void {
  const bins = chunk + BINS + feature * STRIDE;
  const histogram = to + feature * FEATURE_BYTES;
  for (let entry: usize = 0; entry < count; entry++) {
    const row = isListed ? <usize>load<u16>(list + (entry << 1)) : entry;
    inline.always(addRow(width, false, bins + row, v128.load64_zero(chunk + (row << 3), GRADIENTS), histogram));
  }
}

/** Goes through the features in even groups of at most five, so that their histograms stay in the L1 cache. */
function addRows(isListed: bool, chunk: usize, features: usize, list: usize, count: usize, histogram: usize): void {
  for (let feature: usize = 0, groups = (features + 4) / 5; groups > 0; groups--) {
    const width = (features - feature) / groups;
    if (width === 1) inline.always(addFeatures(1, isListed, chunk, feature, list, count, histogram));
    if (width === 2) inline.always(addFeatures(2, isListed, chunk, feature, list, count, histogram));
    if (width === 3) inline.always(addFeatures(3, isListed, chunk, feature, list, count, histogram));
    if (width === 4) inline.always(addFeatures(4, isListed, chunk, feature, list, count, histogram));
    if (width === 5) inline.always(addFeatures(5, isListed, chunk, feature, list, count, histogram));
    feature += width;
  }
}

export function addAllRows(chunk: usize, features: usize, rows: usize, histogram: usize): void {
  inline.always(addRows(false, chunk, features, 0, rows, histogram));
}

export function addListedRows(chunk: usize, features: usize, list: usize, count: usize, histogram: usize): void {
  inline.always(addRows(true, chunk, features, list, count, histogram));
}

/** Copies the bins of `width` features, from `feature` on, into a band. */
export function fillBand(chunk: usize, feature: usize, width: usize, rows: usize, band: usize): void {
  for (let place: usize = 0; place < width; place++) {
    const column = chunk + BINS + (feature + place) * STRIDE;
    for (let row: usize = 0; row < rows; row++) store<u8>(band + row * BAND_FEATURES + place, load<u8>(column + row));
  }
}

/** Adds the first `count` rows of a band to its features' histograms. */
export function addBand(band: usize, gradients: usize, count: usize, histogram: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const pair = v128.load64_zero(gradients + at);
    inline.always(addRow(4, true, band + at, pair, histogram));
    inline.always(addRow(4, true, band + at + 4, pair, histogram + 4 * FEATURE_BYTES));
  }
}

/** Copies eight bytes for each listed row. So short a loop lets the processor fetch many rows at once. */
export function gatherRows(source: usize, list: usize, count: usize, to: usize): void {
  for (let entry: usize = 0; entry < count; entry++) {
    store<u64>(to + (entry << 3), load<u64>(source + ((<usize>load<u16>(list + (entry << 1))) << 3)));
  }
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
