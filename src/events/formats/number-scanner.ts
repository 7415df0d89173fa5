import { DecimalScanner } from "./decimal.ts";

const [TAB, LINE_FEED, RETURN, SPACE, POINT, HASH, OPEN] = Buffer.from("\t\n\r .#<");

/** Fortran writes D for E, and drops the letter before an exponent of three digits. */
const ANY_NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:[ed]([+-]?\d+)|(?<=\.\d+)([+-]\d{3}))?$/i;
const NOT_FINITE = /^([+-]?)(?:nan|(inf|infinity))$/i;
const SCANNED = new Float64Array(1);
const LONGEST_WORD = 400;

const endsWord = (byte: number): boolean =>
  byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB || byte === OPEN;

/** A fault at a known byte of the text being scanned. */
export class ScanError extends Error {
  readonly at: number;

  constructor(message: string, at: number) {
    super(message);
    this.at = at;
  }
}

/** Reads lines of numbers with blanks between them, as Fortran and C print them, without making strings. */
export class NumberScanner extends DecimalScanner {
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
      return endsWord(byte) || byte === HASH;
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

  /** The number that starts here, correctly rounded. */
  number(): number {
    const start = this.at;
    const isUsual = this.decimal(POINT, SCANNED, 0);
    if (isUsual && (this.at === this.bytes.length || endsWord(this.bytes[this.at]))) return SCANNED[0];
    this.at = start;
    return this.#unusualNumber();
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

/** Rows of numbers, gathered before it is known how many there will be. */
export class RowTable {
  readonly width: number;
  values: Float64Array;
  rows = 0;

  constructor(width: number) {
    this.width = width;
    this.values = new Float64Array(64 * width);
  }

  /** Adds a row of zeros, and gives its place in `values`, which may be a new array afterwards. */
  add(): number {
    const start = this.rows++ * this.width;
    if (start === this.values.length) {
      const grown = new Float64Array(2 * start);
      grown.set(this.values);
      this.values = grown;
    }
    return start;
  }

  field(index: number): Float64Array {
    const { values, width } = this;
    const field = new Float64Array(this.rows);
    for (let row = 0; row < field.length; row++) field[row] = values[row * width + index];
    return field;
  }
}
