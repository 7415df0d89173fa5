// What a block of outcomes needs besides fits of nuisance parameters. An outcome is a row of `size` f64, its data. A
// column has an f64 for each outcome, and is `columnBytes` long, with room for a multiple of four.
import { exp, log, multiplyAdd, splat, sumOfLanes } from "./vectors";

function storeAcross(column: usize, columnBytes: usize, first: v128, second: v128): void {
  v128.store(column, v128.shuffle<f64>(first, second, 0, 2));
  v128.store(column + columnBytes, v128.shuffle<f64>(first, second, 1, 3));
}

/**
 * Writes a column for each of some linear forms of the data, whose count is a multiple of four. `forms` has their
 * constants, and then their coefficients of each datum in turn. The sums of four forms of four outcomes stay in registers.
 */
export function linearForms(
  columns: usize,
  columnBytes: usize,
  outcomes: usize,
  size: usize,
  forms: usize,
  formCount: usize,
): void {
  const rowBytes = size << 3;
  const formBytes = formCount << 3;
  for (let at: usize = 0; at < columnBytes; at += 32) {
    const rows = outcomes + at * size;
    for (let form: usize = 0; form < formCount; form += 4) {
      let coefficients = forms + (form << 3);
      let left0 = v128.load(coefficients);
      let right0 = v128.load(coefficients, 16);
      let left1 = left0;
      let right1 = right0;
      let left2 = left0;
      let right2 = right0;
      let left3 = left0;
      let right3 = right0;
      for (let datum = rows; datum < rows + rowBytes; datum += 8) {
        coefficients += formBytes;
        const left = v128.load(coefficients);
        const right = v128.load(coefficients, 16);
        let value = splat(datum);
        left0 = multiplyAdd(left0, value, left);
        right0 = multiplyAdd(right0, value, right);
        value = splat(datum + rowBytes);
        left1 = multiplyAdd(left1, value, left);
        right1 = multiplyAdd(right1, value, right);
        value = splat(datum + 2 * rowBytes);
        left2 = multiplyAdd(left2, value, left);
        right2 = multiplyAdd(right2, value, right);
        value = splat(datum + 3 * rowBytes);
        left3 = multiplyAdd(left3, value, left);
        right3 = multiplyAdd(right3, value, right);
      }
      const column = columns + form * columnBytes + at;
      storeAcross(column, columnBytes, left0, left1);
      storeAcross(column + 16, columnBytes, left2, left3);
      storeAcross(column + 2 * columnBytes, columnBytes, right0, right1);
      storeAcross(column + 2 * columnBytes + 16, columnBytes, right2, right3);
    }
  }
}

/** Writes −ln Σ exp(column) over some columns. */
export function minusLogSum(out: usize, columns: usize, columnBytes: usize, count: usize): void {
  const end = columns + count * columnBytes;
  for (let at: usize = 0; at < columnBytes; at += 16) {
    let largest = v128.load(columns + at);
    for (let place = columns + at; place < end; place += columnBytes) largest = f64x2.pmax(largest, v128.load(place));
    let total = f64x2.splat(0);
    for (let place = columns + at; place < end; place += columnBytes) {
      total = f64x2.add(total, inline.always(exp(f64x2.sub(v128.load(place), largest))));
    }
    v128.store(out + at, f64x2.neg(f64x2.add(largest, inline.always(log(total)))));
  }
}

export function addColumn(column: usize, added: usize, columnBytes: usize): void {
  for (let at: usize = 0; at < columnBytes; at += 16) {
    v128.store(column + at, f64x2.add(v128.load(column + at), v128.load(added + at)));
  }
}

const MOST_STEPS = 100;
/** The step after one this short, in standard errors, leaves −ln L within about 10⁻⁸ of its minimum. */
const LAST_STEP = 0.01;
const LEAST_MEAN = memory.data<f64>([1e-300]);

/**
 * Solves Eq. (8) of Arganda et al., Σ n s/(b + μs) = S, for μ > 0. Newton's method is applied to the reciprocal of
 * the sum, which is linear for one bin and nearly so for many; bisection guards it.
 */
function solveMuHat(counts: usize, rowBytes: usize, bins: usize, total: f64, guess: f64, highestMu: f64): f64 {
  let low: f64 = 0;
  let high = highestMu;
  let mu = guess;
  for (let step = 0; step < MOST_STEPS; step++) {
    const mus = f64x2.splat(mu);
    let firsts = f64x2.splat(0);
    let seconds = firsts;
    for (let at: usize = 0; at < rowBytes; at += 16) {
      const rise = v128.load(bins + 2 * at, 16);
      const share = f64x2.div(rise, multiplyAdd(v128.load(bins + 2 * at), mus, rise));
      const counted = f64x2.mul(v128.load(counts + at), share);
      firsts = f64x2.add(firsts, counted);
      seconds = multiplyAdd(seconds, counted, share);
    }
    const first = sumOfLanes(firsts);
    const second = sumOfLanes(seconds);
    if (first > total) low = mu;
    else high = mu;
    const next = mu + ((first - total) / second) * (first > 0 && total > 0 ? first / total : 1);
    const isInside = next >= low && next <= high && next > 0;
    if (isInside && Math.abs(first - total) < LAST_STEP * Math.sqrt(second)) return next;
    mu = isInside ? next : (low + high) / 2;
  }
  return mu;
}

/**
 * Fits μ ≥ 0 without nuisance parameters, where ln L(μ) = Σ n ln(floor + μ × rise) − μ × total. `bins` has the floors
 * of two bins, then their rises, and so on. The column `muHats` comes with the slope of ln L at 0, and leaves with μ̂.
 */
export function fitMu(
  muHats: usize,
  logLikelihoods: usize,
  outcomes: usize,
  count: usize,
  size: usize,
  bins: usize,
  total: f64,
  guess: f64,
  highestMu: f64,
): void {
  const rowBytes = size << 3;
  for (let at: usize = 0; at < count << 3; at += 8) {
    const counts = outcomes + at * size;
    const mu = load<f64>(muHats + at) > 0 ? solveMuHat(counts, rowBytes, bins, total, guess, highestMu) : 0;
    const mus = f64x2.splat(mu);
    let sums = f64x2.splat(0);
    for (let bin: usize = 0; mu > 0 && bin < rowBytes; bin += 16) {
      const mean = multiplyAdd(v128.load(bins + 2 * bin), mus, v128.load(bins + 2 * bin, 16));
      sums = multiplyAdd(sums, v128.load(counts + bin), inline.always(log(f64x2.pmax(mean, splat(LEAST_MEAN)))));
    }
    store<f64>(muHats + at, mu);
    store<f64>(logLikelihoods + at, sumOfLanes(sums) - mu * total);
  }
}

/** Writes q̃μ, from the columns of μ̂ and of ln L at μ̂ and at μ. */
export function writeQTilde(out: usize, muHats: usize, best: usize, tested: usize, columnBytes: usize, mu: f64): void {
  const mus = f64x2.splat(mu);
  const zero = f64x2.splat(0);
  for (let at: usize = 0; at < columnBytes; at += 16) {
    const half = f64x2.pmax(f64x2.sub(v128.load(best + at), v128.load(tested + at)), zero);
    v128.store(out + at, v128.and(f64x2.add(half, half), f64x2.lt(v128.load(muHats + at), mus)));
  }
}
