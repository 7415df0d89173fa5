const [TAB, LINE_FEED, RETURN, SPACE, PLUS, MINUS, POINT, ZERO] = Buffer.from("\t\n\r +-.0");
const [LOWER_D, LOWER_E] = Buffer.from("de");
const LOWER_CASE_BIT = 32;
const EXACT_POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Fortran writes D for E, and drops the letter before an exponent of three digits. */
const ANY_NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:[ed]([+-]?\d+)|(?<=\.\d+)([+-]\d{3}))?$/i;
const NOT_FINITE = /^([+-]?)(?:nan|(inf|infinity))$/i;
const LONGEST_WORD = 400;

const endsWord = (byte: number): boolean =>
  byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB || byte === 0x3c;

/** A fault at a known byte of the text being scanned. */
export class ScanError extends Error {
  readonly at: number;

  constructor(message: string, at: number) {
    super(message);
    this.at = at;
  }
}

/** Reads lines of numbers with blanks between them, as Fortran and C print them, without making strings. */
export class NumberScanner {
  readonly bytes: Buffer;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** Passes blanks and line ends, and gives the byte after them, or -1 at the end. */
  skipSpace(): number {
    const { bytes } = this;
    for (let at = this.at; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB) continue;
      this.at = at;
      return byte;
    }
    this.at = bytes.length;
    return -1;
  }

  /** Passes blanks, and tells whether the line's numbers end there, as they also do at a tag or a comment. */
  atLineEnd(): boolean {
    const { bytes } = this;
    for (let at = this.at; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === SPACE || byte === TAB) continue;
      this.at = at;
      return endsWord(byte) || byte === 0x23;
    }
    this.at = bytes.length;
    return true;
  }

  skipLine(): void {
    const { bytes } = this;
    while (this.at < bytes.length && bytes[this.at] !== LINE_FEED && bytes[this.at] !== RETURN) this.at++;
  }

  /** Reads the rest of the line, up to `most` numbers, into `target` from `start`, and gives how many it read. */
  line(target: Float64Array, start: number, most: number): number {
    let count = 0;
    while (count < most && !this.atLineEnd()) target[start + count++] = this.number();
    return count;
  }

  /**
   * The number that starts here, correctly rounded. An exact integer times or over an exact power of ten needs only
   * one rounding (Clinger, 1990), which covers what generators print.
   */
  number(): number {
    const { bytes } = this;
    const end = bytes.length;
    let at = this.at;
    const negative = bytes[at] === MINUS;
    if (negative || bytes[at] === PLUS) at++;
    const firstDigit = at;
    let mantissa = 0;
    let point = -1;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) mantissa = mantissa * 10 + digit;
      else if (digit === POINT - ZERO && point < 0) point = at;
      else break;
    }
    if (at - firstDigit === (point < 0 ? 0 : 1)) return this.#unusualNumber();
    let power = point < 0 ? 0 : point + 1 - at;
    const letter = at < end ? bytes[at] | LOWER_CASE_BIT : 0;
    if (letter === LOWER_E || letter === LOWER_D) {
      const sign = bytes[++at];
      if (sign === MINUS || sign === PLUS) at++;
      const firstOfExponent = at;
      let exponent = 0;
      while (at < end && bytes[at] >= ZERO && bytes[at] <= ZERO + 9) exponent = exponent * 10 + bytes[at++] - ZERO;
      if (at === firstOfExponent) return this.#unusualNumber();
      power += sign === MINUS ? -exponent : exponent;
    }
    const exact = mantissa < 2 ** 52 && power >= -22 && power <= 22;
    if (!exact || (at < end && !endsWord(bytes[at]))) return this.#unusualNumber();
    this.at = at;
    const size = power < 0 ? mantissa / EXACT_POWERS[-power] : mantissa * EXACT_POWERS[power];
    return negative ? -size : size;
  }

  #unusualNumber(): number {
    const { bytes, at: start } = this;
    const end = Math.min(bytes.length, start + LONGEST_WORD);
    while (this.at < end && !endsWord(bytes[this.at])) this.at++;
    const word = bytes.toString("latin1", start, this.at);
    const finite = this.at - start < LONGEST_WORD && ANY_NUMBER.exec(word);
    if (finite) return Number(`${finite[1]}e${finite[2] ?? finite[3] ?? 0}`);
    const notFinite = NOT_FINITE.exec(word);
    if (notFinite) return notFinite[2] ? Number(`${notFinite[1]}Infinity`) : Number.NaN;
    throw new ScanError(`${JSON.stringify(word.slice(0, 30))} is not a number`, start);
  }
}
