/**
 * Replaces each x by x (1 + x / √(1 + x²)) / 2, and writes the derivative to `slopes`. The curve is close to GELU
 * and needs no exponential. Being smooth, it fits the smooth functions of kinematics far sooner than a ReLU does.
 */
export function activate(values: usize, slopes: usize, count: usize): void {
  const one = f32x4.splat(1);
  const half = f32x4.splat(0.5);
  // With its test at the top, V8 would make the constants anew at each turn of the loop.
  let at: usize = 0;
  do {
    const x = v128.load(values + at);
    const inverse = f32x4.div(one, f32x4.sqrt(f32x4.add(one, f32x4.mul(x, x))));
    const swing = f32x4.mul(f32x4.mul(half, x), inverse);
    const gate = f32x4.add(half, swing);
    v128.store(values + at, f32x4.mul(x, gate));
    v128.store(slopes + at, f32x4.add(gate, f32x4.mul(swing, f32x4.mul(inverse, inverse))));
    at += 16;
  } while (at < count * 4);
}

export function scaleBySlopes(errors: usize, slopes: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    v128.store(errors + at, f32x4.mul(v128.load(errors + at), v128.load(slopes + at)));
  }
}
