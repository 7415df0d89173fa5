import { GRADIENTS, LOGITS, WEIGHTS } from "./layout";

/** No leaf's Newton step is longer than this, however few and however badly scored its events. */
const LONGEST_STEP: f32 = 16;

/** V8 rebuilds a vector literal at each use, in several instructions, so these are read from memory instead. */
const ONE = memory.data<f32>([1]);
const TWO = memory.data<f32>([2]);
const LEAST_CURVATURE = memory.data<f32>([1 / LONGEST_STEP]);
const LARGEST_LOGIT = memory.data<f32>([50]);
const MINUS_LOG2_E = memory.data<f32>([-Mathf.LOG2E]);
/** 1.5 × 2^23. Adding it rounds a float to a whole number, and leaves that in the low bits. */
const ROUNDER = memory.data<f32>([12582912]);
/** The Taylor series of (2^x - 1) / x, and of 2 artanh(x) / x in x². */
const POWER_SERIES = memory.data<f32>([Mathf.LN2, 0.24022651, 0.05550411, 0.00961813, 0.00133336]);
const ARTANH_SERIES = memory.data<f32>([2, 2 / 3.0, 2 / 5.0, 2 / 7.0, 2 / 9.0]);

function constant(address: usize): v128 {
  return v128.load32_splat(address);
}

function quartic(x: v128, coefficients: usize): v128 {
  let sum = f32x4.add(f32x4.mul(x, constant(coefficients + 16)), constant(coefficients + 12));
  sum = f32x4.add(f32x4.mul(x, sum), constant(coefficients + 8));
  sum = f32x4.add(f32x4.mul(x, sum), constant(coefficients + 4));
  return f32x4.add(f32x4.mul(x, sum), constant(coefficients));
}

/** exp(-|x|), within 3 parts in a million. */
function decay(x: v128): v128 {
  const power = f32x4.mul(f32x4.pmin(f32x4.abs(x), constant(LARGEST_LOGIT)), constant(MINUS_LOG2_E));
  const rounded = f32x4.add(power, constant(ROUNDER));
  const rest = f32x4.sub(power, f32x4.sub(rounded, constant(ROUNDER)));
  const powerOfRest = f32x4.add(f32x4.mul(rest, inline.always(quartic(rest, POWER_SERIES))), constant(ONE));
  return i32x4.add(powerOfRest, i32x4.shl(rounded, 23));
}

/** ln(1 + x) for x from 0 to 1, as 2 artanh(x / (2 + x)). */
function logOnePlus(x: v128): v128 {
  const ratio = f32x4.div(x, f32x4.add(x, constant(TWO)));
  return f32x4.mul(ratio, inline.always(quartic(f32x4.mul(ratio, ratio), ARTANH_SERIES)));
}

/**
 * Sets the gradients and hessians of the cross-entropy for a chunk of one class, and gives its weighted sum. A hessian
 * takes the weight's size, so negative weights leave it positive. `scratch` has room for a float a row.
 */
export function setGradients(chunk: usize, rows: usize, label: i32, scratch: usize): f64 {
  const signs = f32x4.splat(label ? -1 : 1);
  // In one loop, each row would be too long a chain of steps for the processor to overlap it with the next.
  for (let at: usize = 0; at < rows << 2; at += 16) v128.store(scratch + at, decay(v128.load(chunk + at, LOGITS)));

  let loss = f32x4.splat(0);
  for (let at: usize = 0; at < rows << 2; at += 16) {
    const weight = v128.load(chunk + at, WEIGHTS);
    const error = f32x4.mul(v128.load(chunk + at, LOGITS), signs);
    const odds = v128.load(scratch + at);
    const likely = f32x4.div(constant(ONE), f32x4.add(constant(ONE), odds));
    const unlikely = f32x4.mul(odds, likely);
    const isRight = i32x4.shr_s(error, 31);
    const pull = f32x4.mul(weight, v128.bitselect(unlikely, likely, isRight));
    const curvature = f32x4.pmax(v128.bitselect(likely, unlikely, isRight), constant(LEAST_CURVATURE));
    const gradient = f32x4.nearest(f32x4.mul(pull, signs));
    const hessian = f32x4.ceil(f32x4.mul(f32x4.abs(pull), curvature));
    v128.store(chunk + (at << 1), v128.shuffle<f32>(gradient, hessian, 0, 4, 1, 5), GRADIENTS);
    v128.store(chunk + (at << 1), v128.shuffle<f32>(gradient, hessian, 2, 6, 3, 7), GRADIENTS + 16);
    loss = f32x4.add(loss, f32x4.mul(weight, f32x4.add(v128.andnot(error, isRight), logOnePlus(odds))));
  }
  const pairs = f32x4.add(loss, v128.shuffle<f32>(loss, loss, 2, 3, 0, 1));
  return <f64>f32x4.extract_lane(pairs, 0) + <f64>f32x4.extract_lane(pairs, 1);
}
