import type { FindRecord } from "../text-records.ts";
import { FieldScanner } from "./field-scanner.ts";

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
