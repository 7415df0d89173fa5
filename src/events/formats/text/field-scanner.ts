import { DecimalScanner } from "../decimal.ts";
import type { FindRecord } from "../text-records.ts";

const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, HASH] = [9, 10, 13, 32, 34, 35];

/** As a separator, any run of spaces and tabs. */
export const BLANKS = " ";

export const isLineEnd = (byte: number): boolean => byte === LINE_FEED || byte === RETURN;

/** Walks the fields of a table's rows. Quoting is that of RFC 4180, and blanks around a field do not count. */
export class FieldScanner extends DecimalScanner {
  /** Set when the bytes end within quotes. */
  unclosed = false;
  readonly #separator: number;
  /** A second byte that separates fields, and a second that is only padding. */
  readonly #otherSeparator: number;
  readonly #otherPadding: number;

  constructor(bytes: Buffer, separator: string) {
    super(bytes);
    this.#separator = separator.charCodeAt(0);
    this.#otherSeparator = separator === BLANKS ? TAB : this.#separator;
    this.#otherPadding = separator === "\t" ? SPACE : TAB;
  }

  /** The byte here, where the end counts as that of a line. */
  get byte(): number {
    return this.at < this.bytes.length ? this.bytes[this.at] : LINE_FEED;
  }

  get atFieldEnd(): boolean {
    const { byte } = this;
    return byte === this.#separator || byte === this.#otherSeparator || isLineEnd(byte);
  }

  /** Moves to the first field of the next line that holds more than separators, and tells whether there is one. */
  startRow(): boolean {
    for (let start = this.at; this.at < this.bytes.length; this.at++) {
      const { byte } = this;
      if (isLineEnd(byte)) start = this.at + 1;
      else if (byte !== this.#separator && byte !== SPACE && byte !== TAB) {
        this.at = start;
        this.#skipPadding();
        return true;
      }
    }
    return false;
  }

  /** From the end of a field, moves to the next, and tells whether the row has one. */
  nextField(): boolean {
    if (isLineEnd(this.byte)) return false;
    this.at++;
    this.#skipPadding();
    if (this.#separator !== SPACE) return true;
    if (this.byte === HASH) this.restOfLine();
    return !isLineEnd(this.byte);
  }

  skipField(): void {
    if (this.byte === QUOTE) this.#skipQuoted();
    const { bytes } = this;
    const separator = this.#separator;
    const other = this.#otherSeparator;
    let at = this.at;
    while (at < bytes.length && bytes[at] !== separator && bytes[at] !== other && !isLineEnd(bytes[at])) at++;
    this.at = at;
  }

  text(): string {
    const start = this.at;
    this.skipField();
    const text = this.bytes.toString("utf8", start, this.at).trim();
    return text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1).replaceAll('""', '"').trim() : text;
  }

  /** The remaining fields of the row. */
  texts(): string[] {
    const texts = [this.text()];
    while (this.nextField()) texts.push(this.text());
    return texts;
  }

  restOfLine(): string {
    const start = this.at;
    while (!isLineEnd(this.byte)) this.at++;
    return this.bytes.toString("utf8", start, this.at);
  }

  #skipPadding(): void {
    while (this.byte === SPACE || this.byte === this.#otherPadding) this.at++;
  }

  #skipQuoted(): void {
    do {
      const closing = this.bytes.indexOf(QUOTE, this.at + 1);
      this.unclosed = closing < 0;
      this.at = this.unclosed ? this.bytes.length : closing + 1;
    } while (this.byte === QUOTE);
  }
}

/** How far to look for a quote, and so the longest quoted field that may hold a line end. */
const LOOK_AHEAD_BYTES = 2 ** 15;

/**
 * Finds the line end before a row, from the middle of a file, where a line end may lie within quotes. An odd run of
 * quotes that does not start a field cannot open one, so what follows it is outside quotes. Failing that, the last
 * odd run before a field's end is taken to close one. A wrong guess leaves a quote open, which is refused.
 */
export function rowStartFinder(separator: string): FindRecord {
  const closing = new RegExp(`[^"\\s${separator}]"(?:"")*(?=[^"])`);
  const mayClose = new RegExp(`(?<!")"(?:"")*(?=[\\s${separator}])`, "g");
  return (bytes, from) => {
    if (from + LOOK_AHEAD_BYTES > bytes.length) return -1;
    const scanner = new FieldScanner(bytes, separator);
    scanner.at = from;
    scanner.restOfLine();
    const ahead = bytes.toString("latin1", scanner.at, from + LOOK_AHEAD_BYTES);
    const quotes = ahead.includes('"') && (closing.exec(ahead) ?? [...ahead.matchAll(mayClose)].at(-1));
    if (quotes) {
      scanner.at += quotes.index + quotes[0].length;
      scanner.texts();
    }
    return scanner.at < bytes.length ? scanner.at : -1;
  };
}
