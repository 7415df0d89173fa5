import { FEATURE_BYTES } from "./layout";

/** As a share of the ridge. */
const LEAST_HESSIAN = 1 / 30.0;

/**
 * Tries each threshold, with the bins from `firstBin` up to it on the left, and records one that beats the
 * candidate. A side is worth G² / (H + ridge), as in Chen and Guestrin (2016), Eq. (7), and needs some hessian.
 */
function scan(bins: usize, firstBin: usize, total: v128, ridge: f64, candidate: usize): void {
  const ridges = f64x2.splat(ridge);
  const least = f64x2.splat(ridge * LEAST_HESSIAN);
  let best = load<f64>(candidate);
  let left = f64x2.splat(0);
  for (let bin = firstBin; bin < 256; bin++) {
    left = f64x2.add(left, v128.load(bins + (bin << 4)));
    const right = f64x2.sub(total, left);
    const gradients = v128.shuffle<f64>(left, right, 0, 2);
    const hessians = v128.shuffle<f64>(left, right, 1, 3);
    const worths = f64x2.div(f64x2.mul(gradients, gradients), f64x2.add(hessians, ridges));
    const worth = f64x2.extract_lane(worths, 0) + f64x2.extract_lane(worths, 1);
    if (worth <= best || v128.any_true(f64x2.le(hessians, least))) continue;
    best = worth;
    // The lighter side moves, as it is quicker to add up. Missing values that training never met stay with the other.
    const leftMoves = f64x2.extract_lane(hessians, 0) < f64x2.extract_lane(hessians, 1);
    const leftBins = bin + 1 - firstBin;
    const hasMissing = load<f64>(bins, 8) > 0;
    store<f64>(candidate, best);
    store<f64>(candidate, <f64>(leftMoves ? firstBin : bin + 1), 8);
    store<f64>(candidate, <f64>(leftMoves ? leftBins : 256 - leftBins - (hasMissing ? 0 : 1)), 16);
    v128.store(candidate, leftMoves ? left : right, 32);
    v128.store(candidate, leftMoves ? right : left, 48);
  }
}

/**
 * Finds the best split of a leaf by one feature. A candidate is eight f64: the gain, the first bin and the number of
 * bins that move, a spare, and the sums of gradients and hessians of the events that move and of those that stay.
 */
export function findSplit(bins: usize, ridge: f64, candidate: usize): void {
  let even = f64x2.splat(0);
  let odd = f64x2.splat(0);
  for (let offset: usize = 0; offset < FEATURE_BYTES; offset += 32) {
    even = f64x2.add(even, v128.load(bins + offset));
    odd = f64x2.add(odd, v128.load(bins + offset, 16));
  }
  const total = f64x2.add(even, odd);
  const gradient = f64x2.extract_lane(total, 0);
  const unsplit = (gradient * gradient) / (f64x2.extract_lane(total, 1) + ridge);
  store<f64>(candidate, unsplit);
  scan(bins, 1, total, ridge, candidate);
  if (load<f64>(bins, 8) > 0) scan(bins, 0, total, ridge, candidate);
  store<f64>(candidate, load<f64>(candidate) - unsplit);
}
