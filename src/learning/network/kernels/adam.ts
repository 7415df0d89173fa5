export function addInto(sums: usize, values: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    v128.store(sums + at, f32x4.add(v128.load(sums + at), v128.load(values + at)));
  }
}

function approach(average: v128, value: v128, share: f32): v128 {
  return f32x4.add(average, f32x4.mul(f32x4.splat(share), f32x4.sub(value, average)));
}

/**
 * Replaces a gradient by the direction of Adam (Kingma and Ba, 2015). The running means of the gradient and of its
 * square take these shares of the new value, which is how the caller corrects their start from zero.
 */
export function adam(
  gradients: usize,
  means: usize,
  squares: usize,
  count: usize,
  meanShare: f32,
  squareShare: f32,
): void {
  // Added to each square, it also keeps the arithmetic clear of subnormal numbers, which are slow.
  const floor = f32x4.splat(1e-16);
  for (let at: usize = 0; at < count * 4; at += 16) {
    const gradient = v128.load(gradients + at);
    const mean = approach(v128.load(means + at), gradient, meanShare);
    const square = approach(v128.load(squares + at), f32x4.add(f32x4.mul(gradient, gradient), floor), squareShare);
    v128.store(means + at, mean);
    v128.store(squares + at, square);
    v128.store(gradients + at, f32x4.div(mean, f32x4.sqrt(square)));
  }
}

/** Shrinks the parameters by the share `decay`, and moves them against the direction. */
export function takeStep(parameters: usize, direction: usize, count: usize, rate: f32, decay: f32): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    const shrunk = f32x4.mul(v128.load(parameters + at), f32x4.splat(1 - decay));
    v128.store(parameters + at, f32x4.sub(shrunk, f32x4.mul(f32x4.splat(rate), v128.load(direction + at))));
  }
}
