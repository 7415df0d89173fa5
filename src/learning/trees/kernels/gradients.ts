import { GRADIENTS, LOGITS, WEIGHTS } from "./layout";

/** No leaf's Newton step is longer than this, however few and however badly scored its events. */
const LONGEST_STEP: f32 = 16;

function multiplyAdd(first: v128, second: v128, constant: f32): v128 {
  return f32x4.add(f32x4.mul(first, second), f32x4.splat(constant));
}

/** exp(-x) for x ≥ 0, as 2^n times a Taylor series, within 3 parts in a million. */
function decay(x: v128): v128 {
  const power = f32x4.mul(f32x4.pmin(x, f32x4.splat(50)), f32x4.splat(-Mathf.LOG2E));
  // Adding 1.5 × 2^23 rounds the power, and leaves it in the low bits.
  const rounded = f32x4.add(power, f32x4.splat(12582912));
  const rest = f32x4.sub(power, f32x4.sub(rounded, f32x4.splat(12582912)));
  let series = multiplyAdd(rest, f32x4.splat(0.00133336), 0.00961813);
  series = multiplyAdd(rest, series, 0.05550411);
  series = multiplyAdd(rest, series, 0.24022651);
  series = multiplyAdd(rest, series, Mathf.LN2);
  series = multiplyAdd(rest, series, 1);
  return i32x4.add(series, i32x4.shl(rounded, 23));
}

/** ln(1 + x) for x from 0 to 1, as the series of 2 artanh(x / (2 + x)). */
function logOnePlus(x: v128): v128 {
  const ratio = f32x4.div(x, f32x4.add(x, f32x4.splat(2)));
  const square = f32x4.mul(ratio, ratio);
  let series = multiplyAdd(square, f32x4.splat(2 / 9.0), 2 / 7.0);
  series = multiplyAdd(square, series, 2 / 5.0);
  series = multiplyAdd(square, series, 2 / 3.0);
  return f32x4.mul(ratio, multiplyAdd(square, series, 2));
}

/**
 * Sets the gradients and hessians of the cross-entropy for a chunk of one class, and gives its weighted sum.
 * A hessian takes the weight's size, so negative weights leave it positive.
 */
export function setGradients(chunk: usize, rows: usize, label: i32): f64 {
  const signs = f32x4.splat(label ? -1 : 1);
  const one = f32x4.splat(1);
  let loss = f32x4.splat(0);
  for (let row: usize = 0; row < rows; row += 4) {
    const weight = v128.load(chunk + (row << 2), WEIGHTS);
    const error = f32x4.mul(v128.load(chunk + (row << 2), LOGITS), signs);
    const odds = decay(f32x4.abs(error));
    const likely = f32x4.div(one, f32x4.add(one, odds));
    const unlikely = f32x4.mul(odds, likely);
    const isRight = i32x4.shr_s(error, 31);
    const wrong = v128.bitselect(unlikely, likely, isRight);
    const right = f32x4.pmax(v128.bitselect(likely, unlikely, isRight), f32x4.splat(1 / LONGEST_STEP));
    const pull = f32x4.mul(weight, wrong);
    const gradient = f32x4.nearest(f32x4.mul(pull, signs));
    const hessian = f32x4.ceil(f32x4.mul(f32x4.abs(pull), right));
    v128.store(chunk + (row << 3), v128.shuffle<f32>(gradient, hessian, 0, 4, 1, 5), GRADIENTS);
    v128.store(chunk + (row << 3), v128.shuffle<f32>(gradient, hessian, 2, 6, 3, 7), GRADIENTS + 16);
    loss = f32x4.add(loss, f32x4.mul(weight, f32x4.add(v128.andnot(error, isRight), logOnePlus(odds))));
  }
  const pairs = f32x4.add(loss, v128.shuffle<f32>(loss, loss, 2, 3, 0, 1));
  return <f64>f32x4.extract_lane(pairs, 0) + <f64>f32x4.extract_lane(pairs, 1);
}
