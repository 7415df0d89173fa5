/** ln x to 10⁻⁷, for finite x ≥ 1: the exponent's bits, and the series of 2 artanh for a mantissa near 1. */
function logarithm(x: v128): v128 {
  const one = f32x4.splat(1);
  const exponent = i32x4.shr_s(i32x4.sub(x, f32x4.splat(Mathf.SQRT1_2)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23));
  const ratio = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one));
  const square = f32x4.mul(ratio, ratio);
  let series = f32x4.add(f32x4.splat(2.0 / 5), f32x4.mul(square, f32x4.splat(2.0 / 7)));
  series = f32x4.add(f32x4.splat(2.0 / 3), f32x4.mul(square, series));
  series = f32x4.add(f32x4.splat(2), f32x4.mul(square, series));
  return f32x4.add(f32x4.mul(f32x4.convert_i32x4_s(exponent), f32x4.splat(Mathf.LN2)), f32x4.mul(ratio, series));
}

/** Writes |z| + √(z² + 1) with the sign of z, where z = (x − centre) / width. Its logarithm is arsinh z. */
function exponentiatedArsinh(out: usize, values: usize, count: usize, centre: f32, width: f32): void {
  let at: usize = 0;
  do {
    const z = f32x4.div(f32x4.sub(v128.load(values + at), f32x4.splat(centre)), f32x4.splat(width));
    // The cap keeps the square finite.
    const size = f32x4.pmin(f32x4.abs(z), f32x4.splat(1e18));
    const value = f32x4.add(size, f32x4.sqrt(f32x4.add(f32x4.mul(size, size), f32x4.splat(1))));
    v128.store(out + at, v128.bitselect(z, value, f32x4.splat(-0.0)));
    at += 16;
  } while (at < count * 4);
}

/** Turns raw values into one input of the network, by the formula of `Input` in ../inputs.ts. */
export function encode(
  out: usize,
  values: usize,
  count: usize,
  placeholder: f32,
  centre: f32,
  width: f32,
  gain: f32,
  offset: f32,
  missing: f32,
): void {
  // In one loop, each value would be too long a chain of steps for the processor to overlap it with the next.
  exponentiatedArsinh(out, values, count, centre, width);
  let at: usize = 0;
  do {
    const x = v128.load(values + at);
    const present = v128.and(f32x4.eq(x, x), f32x4.ne(x, f32x4.splat(placeholder)));
    const signed = v128.load(out + at);
    const tamed = v128.bitselect(signed, logarithm(f32x4.abs(signed)), f32x4.splat(-0.0));
    const input = f32x4.add(f32x4.mul(tamed, f32x4.splat(gain)), f32x4.splat(offset));
    const bounded = f32x4.pmax(f32x4.pmin(input, f32x4.splat(12)), f32x4.splat(-12));
    v128.store(out + at, v128.bitselect(bounded, f32x4.splat(missing), present));
    at += 16;
  } while (at < count * 4);
}
