// HistFactory's interpolation between variations (Cranmer et al., CERN-OPEN-2012-016), in the codes that pyhf uses.

/** A relative asymmetry of two variations that is only rounding. */
export const ROUNDING = 1e-9;

/** A factor on a template's whole yield. `update` sets its value and its slope in the parameter. */
export class Scaling {
  readonly parameter: number;
  value = Number.NaN;
  slope = Number.NaN;
  /** Of α, α², … α⁶. Absent where the factor is the parameter itself. */
  readonly #polynomial?: Float64Array;
  readonly #logUp: number;
  readonly #logDown: number;
  /** The logarithm of the factor is about α × odd + bend(α) × even. */
  readonly even: number;

  constructor(parameter: number, variation?: { up: number; down: number }) {
    this.parameter = parameter;
    this.#polynomial = variation && code4Polynomial(variation.up, variation.down);
    this.#logUp = Math.log(variation?.up ?? 1);
    this.#logDown = Math.log(variation?.down ?? 1);
    this.even = (this.#logUp + this.#logDown) / 2;
  }

  update(x: Float64Array): void {
    const a = x[this.parameter];
    const c = this.#polynomial;
    if (!c) {
      this.value = a;
      this.slope = 1;
    } else if (Math.abs(a) >= 1) {
      const rate = a > 0 ? this.#logUp : -this.#logDown;
      this.value = Math.exp(a * rate);
      this.slope = rate * this.value;
    } else {
      this.value = 1 + a * (c[0] + a * (c[1] + a * (c[2] + a * (c[3] + a * (c[4] + a * c[5])))));
      this.slope = c[0] + a * (2 * c[1] + a * (3 * c[2] + a * (4 * c[3] + a * (5 * c[4] + a * 6 * c[5]))));
    }
  }
}

/** Code 4: the polynomial that meets upᵅ at α = 1 and down⁻ᵅ at α = −1, in value and two derivatives. */
function code4Polynomial(up: number, down: number): Float64Array {
  const halves = (order: number): [number, number] => {
    const [above, below] = [up * Math.log(up) ** order, down * (-Math.log(down)) ** order];
    return [(above + below) / 2, (above - below) / 2];
  };
  const [[s0, a0], [s1, a1], [s2, a2]] = [0, 1, 2].map(halves);
  return Float64Array.of(
    (15 * a0 - 7 * s1 + a2) / 8,
    (24 * (s0 - 1) - 9 * a1 + s2) / 8,
    (-5 * a0 + 5 * s1 - a2) / 4,
    (12 * (1 - s0) + 7 * a1 - s2) / 4,
    (3 * a0 - 3 * s1 + a2) / 8,
    (8 * (s0 - 1) - 5 * a1 + s2) / 8,
  );
}

export interface Variation {
  parameter: number;
  up: number[];
  down: number[];
}

/** |α|, rounded off within ±1. */
export function bend(a: number): number {
  const square = a * a;
  return square < 1 ? (square * (15 + square * (3 * square - 10))) / 8 : Math.abs(a);
}

export function bendSlope(a: number): number {
  const square = a * a;
  return square < 1 ? (a * (30 + square * (18 * square - 40))) / 8 : Math.sign(a);
}

/** Code 4p: a variation moves a yield by α × odd + bend(α) × even. */
export class ShapeShifts {
  readonly #parameters: Int32Array;
  readonly #nominal: Float64Array;
  /** For each bin, the odd and the even part of every variation in turn. */
  readonly #parts: Float64Array;
  /** α and bend(α) of every variation in turn. */
  readonly #coefficients: Float64Array;
  readonly #bendSlopes: Float64Array;

  constructor(nominal: number[], variations: Variation[]) {
    this.#parameters = Int32Array.from(variations, ({ parameter }) => parameter);
    this.#nominal = new Float64Array(nominal);
    this.#coefficients = new Float64Array(2 * variations.length).fill(Number.NaN);
    this.#bendSlopes = new Float64Array(variations.length);
    this.#parts = new Float64Array(2 * variations.length * nominal.length);
    for (let bin = 0, at = 0; bin < nominal.length; bin++) {
      for (const { up, down } of variations) {
        this.#parts[at++] = (up[bin] - down[bin]) / 2;
        this.#parts[at++] = (up[bin] + down[bin]) / 2 - nominal[bin];
      }
    }
  }

  /** Makes the next `update` write the yields, which something else has changed. */
  forget(): void {
    this.#coefficients[0] = Number.NaN;
  }

  /** Writes the shifted yields, unless the parameters are those of the latest call. Gives whether it wrote. */
  update(x: Float64Array, yields: Float64Array): boolean {
    const coefficients = this.#coefficients;
    let hasMoved = false;
    for (let k = 0; k < this.#parameters.length; k++) {
      const a = x[this.#parameters[k]];
      hasMoved ||= a !== coefficients[2 * k];
      coefficients[2 * k] = a;
      coefficients[2 * k + 1] = bend(a);
      this.#bendSlopes[k] = bendSlope(a);
    }
    if (!hasMoved) return false;
    const parts = this.#parts;
    const nominal = this.#nominal;
    const size = coefficients.length;
    for (let bin = 0, at = 0; bin < yields.length; bin++) {
      let total = nominal[bin];
      for (let k = 0; k < size; k += 2, at += 2)
        total += coefficients[k] * parts[at] + coefficients[k + 1] * parts[at + 1];
      yields[bin] = total;
    }
    return true;
  }

  /** Adds the gradient of Σ weights × shifted yield over the bins in [from, to), times `scale`, as of the latest `update`. */
  addSlopes(weights: Float64Array, from: number, to: number, scale: number, slopes: Float64Array): void {
    const parameters = this.#parameters;
    const parts = this.#parts;
    const size = 2 * parameters.length;
    for (let k = 0; k < parameters.length; k++) {
      let odd = 0;
      let even = 0;
      for (let bin = from, at = from * size + 2 * k; bin < to; bin++, at += size) {
        odd += weights[bin] * parts[at];
        even += weights[bin] * parts[at + 1];
      }
      slopes[parameters[k]] += scale * (odd + this.#bendSlopes[k] * even);
    }
  }

  /** Adds `weight` times the derivatives of one bin's shifted yield by bend(α) of each parameter. */
  addEvenSlopes(bin: number, weight: number, slopes: Float64Array): void {
    const parameters = this.#parameters;
    const first = 2 * bin * parameters.length;
    for (let k = 0; k < parameters.length; k++) slopes[parameters[k]] += weight * this.#parts[first + 2 * k + 1];
  }

  get isSymmetric(): boolean {
    const size = this.#coefficients.length;
    return this.#parts.every(
      (part, at) => at % 2 === 0 || Math.abs(part) <= ROUNDING * Math.abs(this.#nominal[Math.floor(at / size)]),
    );
  }
}
