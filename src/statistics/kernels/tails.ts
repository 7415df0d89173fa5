import { exp, splat } from "./vectors";

/**
 * The sums of one segment are eight f64: the logarithms of the units of the true and the tested weights, the sums of
 * those weights, the sums of their squares, the sum of their products, and the number of outcomes.
 */
const SUMS_BYTES: usize = 64;
const LOWEST = memory.data<f64>([-f64.MAX_VALUE]);

/**
 * Sums the two weights of some outcomes, which come as logarithms, in segments of their statistic. An outcome's segment
 * is the number of `floors` that its statistic reaches. These rise, and are one fewer than `segments`, a power of two.
 * Each sum is in units of its largest weight, so that no tail underflows. `statistics` is overwritten.
 */
export function sumSegments(
  sums: usize,
  floors: usize,
  segments: usize,
  statistics: usize,
  logTruthWeights: usize,
  logTestedWeights: usize,
  count: usize,
): void {
  memory.fill(sums, 0, segments * SUMS_BYTES);
  for (let segment: usize = 0; segment < segments; segment++) v128.store(sums + segment * SUMS_BYTES, splat(LOWEST));
  for (let at: usize = 0; at < count << 3; at += 8) {
    const statistic = load<f64>(statistics + at);
    let reached: usize = 0;
    // Without a branch on the comparison, which cannot be predicted.
    for (let step = segments << 2; step >= 8; step >>= 1) {
      reached += step & -(<usize>(statistic >= load<f64>(floors + reached + step - 8)));
    }
    const own = sums + (reached << 3);
    const logs = v128.load64_lane(logTestedWeights + at, splat(logTruthWeights + at), 1);
    v128.store(own, f64x2.pmax(v128.load(own), logs));
    store<usize>(statistics + at, own);
  }
  for (let at: usize = 0; at < count << 3; at += 8) {
    const own = load<usize>(statistics + at);
    const logs = v128.load64_lane(logTestedWeights + at, splat(logTruthWeights + at), 1);
    const weights = inline.always(exp(f64x2.sub(logs, v128.load(own))));
    v128.store(own, f64x2.add(v128.load(own, 16), weights), 16);
    v128.store(own, f64x2.add(v128.load(own, 32), f64x2.mul(weights, weights)), 32);
    store<f64>(own, load<f64>(own, 48) + f64x2.extract_lane(weights, 0) * f64x2.extract_lane(weights, 1), 48);
    store<f64>(own, load<f64>(own, 56) + 1, 56);
  }
}
