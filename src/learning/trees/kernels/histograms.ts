import { BINS, FEATURE_BYTES, GRADIENTS, STRIDE } from "./layout";

function addTo(bin: usize, pair: v128): void {
  v128.store(bin, f64x2.add(v128.load(bin), pair));
}

/** Adds the listed rows to the histograms of as many features as `Width` has bytes. Each width is compiled apart. */
function addFeatures<Width>(chunk: usize, bins: usize, list: usize, count: usize, histogram: usize): void {
  for (let entry = list, end = list + (count << 1); entry < end; entry += 2) {
    const row = <usize>load<u16>(entry);
    const pair = f64x2.promote_low_f32x4(v128.load64_zero(chunk + (row << 3), GRADIENTS));
    const event = bins + row;
    addTo(histogram + ((<usize>load<u8>(event, BINS)) << 4), pair);
    if (sizeof<Width>() === 1) continue;
    addTo(histogram + FEATURE_BYTES + ((<usize>load<u8>(event, BINS + STRIDE)) << 4), pair);
    if (sizeof<Width>() === 2) continue;
    addTo(histogram + 2 * FEATURE_BYTES + ((<usize>load<u8>(event, BINS + 2 * STRIDE)) << 4), pair);
    addTo(histogram + 3 * FEATURE_BYTES + ((<usize>load<u8>(event, BINS + 3 * STRIDE)) << 4), pair);
  }
}

/** Adds the listed rows of a chunk to a histogram, a few features at a time so that their bins stay in the L1 cache. */
export function addRows(chunk: usize, features: usize, list: usize, count: usize, histogram: usize): void {
  let feature: usize = 0;
  for (; feature + 4 <= features; feature += 4) {
    addFeatures<u32>(chunk, chunk + feature * STRIDE, list, count, histogram + feature * FEATURE_BYTES);
  }
  for (; feature + 2 <= features; feature += 2) {
    addFeatures<u16>(chunk, chunk + feature * STRIDE, list, count, histogram + feature * FEATURE_BYTES);
  }
  if (feature < features) {
    addFeatures<u8>(chunk, chunk + feature * STRIDE, list, count, histogram + feature * FEATURE_BYTES);
  }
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
