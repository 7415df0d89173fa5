// Arithmetic on pairs of f64.

export function multiplyAdd(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

export function sumOfLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** Adds a × b to the pair at an address. */
export function accumulate(address: usize, a: v128, b: v128): void {
  v128.store(address, multiplyAdd(v128.load(address), a, b));
}

/** target += factor × source, over a number of bytes that is a multiple of 16. */
export function addScaled(target: usize, factor: f64, source: usize, bytes: usize): void {
  const factors = f64x2.splat(factor);
  for (let at: usize = 0; at < bytes; at += 16) accumulate(target + at, factors, v128.load(source + at));
}

/** V8 rebuilds a vector literal at each use, in several instructions, so these are read from memory instead. */
export const ONE = memory.data<f64>([1]);
const LEAST_EXPONENT = memory.data<f64>([-708]);
const LOG2_E = memory.data<f64>([Math.LOG2E]);
const LN_2 = memory.data<f64>([Math.LN2]);
/** 1.5 × 2^52. Adding it rounds a number to a whole one, and leaves that in the low bits. */
const ROUNDER = memory.data<f64>([6755399441055744]);
const ROOT_OF_HALF = memory.data<f64>([Math.SQRT1_2]);
const SIGN_BIT = memory.data<u64>([(<u64>1) << 63]);
/** The exponent that `log` finds is too large by 2048, and lies in the low bits of 2^52. */
const POWER_52 = memory.data<f64>([4503599627370496, 4503599627370496 + 2048]);
/** The Taylor series of exp(x), and of 2 artanh(x)/x in x². */
const EXP_SERIES = memory.data<f64>([
  1,
  1,
  1 / 2.0,
  1 / 6.0,
  1 / 24.0,
  1 / 120.0,
  1 / 720.0,
  1 / 5040.0,
  1 / 40320.0,
  1 / 362880.0,
]);
const ARTANH_SERIES = memory.data<f64>([2, 2 / 3.0, 2 / 5.0, 2 / 7.0, 2 / 9.0, 2 / 11.0, 2 / 13.0, 2 / 15.0]);

export function splat(address: usize): v128 {
  return v128.load64_splat(address);
}

/** Estrin's scheme, whose steps overlap better than Horner's. */
function cubic(x: v128, square: v128, coefficients: usize): v128 {
  const low = multiplyAdd(splat(coefficients), x, splat(coefficients + 8));
  return multiplyAdd(low, square, multiplyAdd(splat(coefficients + 16), x, splat(coefficients + 24)));
}

/** exp(x) for x ≤ 0, to a part in 10¹¹. It is 0 below −708. */
export function exp(x: v128): v128 {
  const rounded = multiplyAdd(splat(ROUNDER), x, splat(LOG2_E));
  const rest = f64x2.sub(x, f64x2.mul(f64x2.sub(rounded, splat(ROUNDER)), splat(LN_2)));
  const square = f64x2.mul(rest, rest);
  const fourth = f64x2.mul(square, square);
  const last = multiplyAdd(splat(EXP_SERIES + 64), rest, splat(EXP_SERIES + 72));
  const high = multiplyAdd(inline.always(cubic(rest, square, EXP_SERIES + 32)), fourth, last);
  const series = multiplyAdd(inline.always(cubic(rest, square, EXP_SERIES)), fourth, high);
  return v128.and(i64x2.add(series, i64x2.shl(rounded, 52)), f64x2.ge(x, splat(LEAST_EXPONENT)));
}

/** ln(x) for a positive, normal x, to a part in 10¹³. With x = 2ᵏm it is k ln 2 + 2 artanh((m − 1)/(m + 1)). */
export function log(x: v128): v128 {
  const raised = i64x2.shr_u(v128.xor(i64x2.sub(x, splat(ROOT_OF_HALF)), splat(SIGN_BIT)), 52);
  const m = i64x2.sub(x, v128.xor(i64x2.shl(raised, 52), splat(SIGN_BIT)));
  const k = f64x2.sub(v128.or(raised, splat(POWER_52)), splat(POWER_52 + 8));
  const ratio = f64x2.div(f64x2.sub(m, splat(ONE)), f64x2.add(m, splat(ONE)));
  const square = f64x2.mul(ratio, ratio);
  const fourth = f64x2.mul(square, square);
  const high = inline.always(cubic(square, fourth, ARTANH_SERIES + 32));
  const series = multiplyAdd(inline.always(cubic(square, fourth, ARTANH_SERIES)), f64x2.mul(fourth, fourth), high);
  return multiplyAdd(f64x2.mul(k, splat(LN_2)), ratio, series);
}
