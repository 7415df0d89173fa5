import { FEATURE_BYTES } from "./layout";

/** Each side of a split needs this share of the ridge as its hessian. */
const LEAST_HESSIAN = 1 / 30.0;

/** Notes the split after `bin`, with the bins from `firstBin` on its left. */
function record(sums: usize, firstBin: usize, bin: usize, left: v128, splitInfo: usize): void {
  const right = f64x2.sub(v128.load(sums, FEATURE_BYTES - 16), left);
  // The lighter side moves, as it is quicker to add up. Missing values that training never met stay with the other.
  const leftMoves = f64x2.extract_lane(left, 1) < f64x2.extract_lane(right, 1);
  const leftBins = bin + 1 - firstBin;
  const rightBins = 256 - leftBins - (load<f64>(sums, 8) > 0 ? 0 : 1);
  store<f64>(splitInfo, <f64>(leftMoves ? firstBin : bin + 1), 8);
  store<f64>(splitInfo, <f64>(leftMoves ? leftBins : rightBins), 16);
  v128.store(splitInfo, leftMoves ? left : right, 32);
  v128.store(splitInfo, leftMoves ? right : left, 48);
}

/**
 * Tries the thresholds two at a time, with the bins from `firstBin` on the left, and records the best if it beats the
 * one in `splitInfo`. A side is worth G² / (H + ridge), as in Chen and Guestrin (2016), Eq. (7).
 */
function scan(sums: usize, firstBin: usize, ridge: f64, splitInfo: usize): void {
  const skipped = firstBin ? v128.load(sums) : f64x2.splat(0);
  const skippedGradient = f64x2.splat(f64x2.extract_lane(skipped, 0));
  const leftRidge = f64x2.splat(ridge - f64x2.extract_lane(skipped, 1));
  const allGradients = v128.load64_splat(sums, FEATURE_BYTES - 16);
  const allHessians = f64x2.splat(load<f64>(sums, FEATURE_BYTES - 8) + 2 * ridge);
  const least = f64x2.splat(ridge * (1 + LEAST_HESSIAN));
  let best = f64x2.splat(0);
  let bestOffsets = i32x4.splat(0);
  let pair: usize = 0;
  do {
    const even = v128.load(sums + pair);
    const odd = v128.load(sums + pair, 16);
    const leftGradient = f64x2.sub(v128.shuffle<f64>(even, odd, 0, 2), skippedGradient);
    const leftHessian = f64x2.add(v128.shuffle<f64>(even, odd, 1, 3), leftRidge);
    const rightGradient = f64x2.sub(allGradients, leftGradient);
    const rightHessian = f64x2.sub(allHessians, leftHessian);
    const leftPart = f64x2.mul(f64x2.mul(leftGradient, leftGradient), rightHessian);
    const rightPart = f64x2.mul(f64x2.mul(rightGradient, rightGradient), leftHessian);
    const isAllowed = f64x2.gt(f64x2.pmin(leftHessian, rightHessian), least);
    const worth = v128.and(f64x2.div(f64x2.add(leftPart, rightPart), f64x2.mul(leftHessian, rightHessian)), isAllowed);
    // Offsets only grow, so the greatest at which the worth rose is that of the best.
    bestOffsets = i32x4.max_s(bestOffsets, v128.and(f64x2.gt(worth, best), i32x4.splat(<i32>pair)));
    best = f64x2.pmax(best, worth);
    pair += 32;
  } while (pair < FEATURE_BYTES);
  const isOdd = f64x2.extract_lane(best, 1) > f64x2.extract_lane(best, 0);
  const worth = isOdd ? f64x2.extract_lane(best, 1) : f64x2.extract_lane(best, 0);
  if (worth <= load<f64>(splitInfo)) return;
  const offset = <usize>(isOdd ? i32x4.extract_lane(bestOffsets, 2) + 16 : i32x4.extract_lane(bestOffsets, 0));
  store<f64>(splitInfo, worth);
  record(sums, firstBin, offset >> 4, f64x2.sub(v128.load(sums + offset), skipped), splitInfo);
}

/**
 * Finds the best split of a leaf from one feature's running sums. `splitInfo` is eight f64: the gain, the first bin
 * and the number of bins that move, a spare, and the gradient and hessian of the events that move and that stay.
 */
export function findSplit(sums: usize, ridge: f64, splitInfo: usize): void {
  const gradient = load<f64>(sums, FEATURE_BYTES - 16);
  const hessian = load<f64>(sums, FEATURE_BYTES - 8);
  const unsplit = (gradient * gradient) / (hessian + ridge);
  store<f64>(splitInfo, unsplit);
  if (hessian > 2 * ridge * LEAST_HESSIAN) scan(sums, 1, ridge, splitInfo);
  if (load<f64>(sums, 8) > 0) scan(sums, 0, ridge, splitInfo);
  store<f64>(splitInfo, load<f64>(splitInfo) - unsplit);
}
