const [PLUS, MINUS, ZERO, LOWER_E] = [0x2b, 0x2d, 0x30, 0x65];
const LOWER_CASE_BIT = 32;
const LARGEST_POWER = 60;
const LARGEST_EXACT_POWER = 22;

/** Each power of ten from 10⁻⁶⁰ to 10⁶⁰, as the nearest double and what that misses. */
const POWERS = Float64Array.from({ length: 2 * LARGEST_POWER + 1 }, (_, at) => Number(`1e${at - LARGEST_POWER}`));
const POWER_ERRORS = POWERS.map((power, at) => {
  const scaled = (10n ** BigInt(at) * 2n ** 400n) / 10n ** BigInt(LARGEST_POWER);
  return Number(scaled - BigInt(power * 2 ** 400)) / 2 ** 400;
});

/** What `product`, the rounded a × b, misses (Dekker, 1971). */
function productError(a: number, b: number, product: number): number {
  const splitA = 134217729 * a;
  const splitB = 134217729 * b;
  const highA = splitA - (splitA - a);
  const highB = splitB - (splitB - b);
  return highA * highB - product + highA * (b - highB) + (a - highA) * highB + (a - highA) * (b - highB);
}

/** (high × shift + low) × 10^power in twice a double's precision, or NaN if that is too near a tie to round. */
function roundLong(high: number, shift: number, low: number, power: number): number {
  const upper = high * shift;
  const mantissa = upper + low;
  const missed = upper - mantissa + low + productError(high, shift, upper);
  const ten = POWERS[LARGEST_POWER + power];
  const product = mantissa * ten;
  const rest = productError(mantissa, ten, product) + mantissa * POWER_ERRORS[LARGEST_POWER + power] + missed * ten;
  const doubt = product * 2 ** -95;
  return product + (rest - doubt) === product + (rest + doubt) ? product + rest : Number.NaN;
}

/** Reads decimal numbers from bytes, correctly rounded and without making strings. */
export class DecimalScanner {
  readonly bytes: Buffer;
  at = 0;
  readonly #words: DataView;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /**
   * Reads the number that starts here into `target[index]`, with this byte as its decimal mark. It gives false, and
   * stays where it is, for all that is unusual, such as an integer past 2⁵³. The caller checks what follows.
   */
  decimal(mark: number, target: Float64Array, index: number): boolean {
    const { bytes } = this;
    const end = bytes.length;
    let at = this.at;
    if (at >= end) return false;
    const sign = bytes[at];
    at += Number(sign === MINUS) | Number(sign === PLUS);
    const first = at;
    // The digits are high × shift + low, where each of the three is exact.
    let high = 0;
    let shift = 1;
    let low = 0;
    let power = 0;
    for (; at < end && (bytes[at] - ZERO) >>> 0 < 10; at++) high = high * 10 + (bytes[at] - ZERO);
    if (high > Number.MAX_SAFE_INTEGER) return false;
    if (at < end && bytes[at] === mark) {
      const fraction = ++at;
      for (; at + 4 <= end && high < 9e11; at += 4) {
        // Four digits at once, if all four bytes are digits.
        const digits = (this.#words.getInt32(at, true) - 0x30303030) | 0;
        if ((((digits + 0x76767676) | digits) & 0x80808080) !== 0) break;
        const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
        high = high * 1e4 + ((pairs & 0xff) * 100 + (pairs >> 16));
      }
      for (; at < end && (bytes[at] - ZERO) >>> 0 < 10; at++) {
        low = low * 10 + (bytes[at] - ZERO);
        shift *= 10;
      }
      power = fraction - at;
      if (at === first + 1 || shift > 1e15) return false;
    } else if (at === first) return false;
    if (at + 1 < end && (bytes[at] | LOWER_CASE_BIT) === LOWER_E) {
      const direction = bytes[++at];
      if (direction === MINUS || direction === PLUS) at++;
      const firstOfExponent = at;
      let exponent = 0;
      for (; at < end && (bytes[at] - ZERO) >>> 0 < 10; at++) exponent = exponent * 10 + (bytes[at] - ZERO);
      power += direction === MINUS ? -exponent : exponent;
      if (at === firstOfExponent) return false;
    }
    if (Math.abs(power) > LARGEST_POWER) return false;
    const mantissa = high * shift + low;
    // An exact integer over an exact power of ten needs only one rounding (Clinger, 1990).
    const size =
      mantissa <= Number.MAX_SAFE_INTEGER && power <= 0 && power >= -LARGEST_EXACT_POWER
        ? mantissa / POWERS[LARGEST_POWER - power]
        : roundLong(high, shift, low, power);
    if (Number.isNaN(size)) return false;
    // A returned double would be allocated, which costs as much as the parsing.
    target[index] = size * (1 - 2 * Number(sign === MINUS));
    this.at = at;
    return true;
  }
}
