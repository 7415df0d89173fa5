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
