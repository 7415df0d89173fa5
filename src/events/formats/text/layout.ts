import type { ColumnInfo } from "../../columns.ts";
import { type DecimalMark, isMissing, isNumber, isTruth, marksShownBy, startsWithError } from "./cells.ts";
import { BLANKS, FieldScanner } from "./field-scanner.ts";
import { type Body, findHeader, type Header, isUnderline, type Line } from "./header.ts";

export interface TextColumn {
  info: ColumnInfo;
  /** Absent where the first rows do not show it. */
  mark?: DecimalMark;
  /** Whether the first rows, or all but one, have a number or a gap here. */
  clean: boolean;
}

/** How a table is written, as judged from its first rows. */
export interface Layout {
  separator: string;
  /** The byte where the data start. */
  start: number;
  columns: TextColumn[];
  /** The header's own bytes, which come again where files were joined end to end. */
  header?: Buffer;
  /** Whether quotes hold line ends, so that a row's start cannot be told from the middle of the file. */
  spansLines: boolean;
}

/** In order of preference. The last, which no line holds, is that of a single column. */
const SEPARATORS = ["\t", ";", ",", "|", BLANKS, "\0"];
const COMMENT_MARK = /^(#|%|\/\/|!)+/;
/** Rows with numbers that are looked at to choose the separator, and then the columns' types. */
const [ROWS_FOR_SEPARATOR, ROWS_FOR_TYPES] = [60, 300];
const MOST_LINES = 5000;

function lineAt(scanner: FieldScanner, separator: string): Line {
  const start = scanner.at;
  const text = scanner.restOfLine();
  if (COMMENT_MARK.test(text) && !startsWithError(text)) {
    const comment = text.replace(COMMENT_MARK, "").replace(/^ +/, "");
    return {
      start,
      end: scanner.at,
      comment,
      cells: new FieldScanner(Buffer.from(comment), separator).texts(),
      numbers: 0,
    };
  }
  scanner.at = start;
  const cells = scanner.texts();
  return { start, end: scanner.at, cells, numbers: cells.filter(isNumber).length };
}

function linesOf(head: Buffer, start: number, separator: string, rowsWanted: number): Line[] {
  const scanner = new FieldScanner(head, separator);
  scanner.at = start;
  const lines: Line[] = [];
  for (let rows = 0; rows < rowsWanted && lines.length < MOST_LINES && scanner.startRow(); ) {
    lines.push(lineAt(scanner, separator));
    if (lines[lines.length - 1].numbers > 0) rows++;
  }
  return lines;
}

/** The commonest width. Later rows count for more, since the first may be a block of settings. */
function usualWidth(rows: Line[]): number {
  const votes = new Map<number, number>();
  for (const [index, { cells }] of rows.entries()) votes.set(cells.length, (votes.get(cells.length) ?? 0) + index + 1);
  return [...votes].sort(([a, forA], [b, forB]) => forB - forA || b - a)[0]?.[0] ?? 0;
}

const valuesIn = (rows: Line[], column: number): string[] =>
  rows.map((row) => row.cells[column] ?? "").filter((cell) => !isMissing(cell));

const areMostlyNumbers = (values: string[]): boolean => 2 * values.filter(isNumber).length >= values.length;

/** The rows that may be data: those with a number, or else all. numpy saves no events as a comment alone. */
function candidateRows(lines: Line[]): Line[] {
  const plain = lines.filter((line) => line.comment === undefined);
  if (plain.length === 0) return lines.slice(-1);
  return plain.some((line) => line.numbers > 0) ? plain.filter((line) => line.numbers > 0) : plain;
}

function bodyOf(lines: Line[]): Body {
  const candidates = candidateRows(lines);
  const width = usualWidth(candidates);
  const rows = candidates.filter((line) => line.cells.length === width);
  const length = rows.reduce((most, row) => Math.max(most, row.cells.findLastIndex(Boolean) + 1), 0);
  const hasNumbers = rows.some((row) => row.numbers > 0);
  return {
    rows,
    width,
    numeric: Array.from({ length }, (_, at) => hasNumbers && areMostlyNumbers(valuesIn(rows, at))),
  };
}

interface Reading {
  separator: string;
  lines: Line[];
  body: Body;
  header?: Header;
}

function readingOf(head: Buffer, start: number, separator: string, rowsWanted: number): Reading {
  const lines = linesOf(head, start, separator, rowsWanted);
  const body = bodyOf(lines);
  const header = findHeader(lines, body, (line) => line.comment ?? head.toString("utf8", line.start, line.end));
  return { separator, lines, body, header };
}

/** The right separator gives rows of one width, under a header of that width, and leaves numbers whole. */
function scoreOf({ separator, lines, body: { rows, width }, header }: Reading): number {
  const isSingle = separator === "\0";
  if (rows.length === 0 || (width === 1) !== isSingle) return -1;
  if (isSingle && /[,;\t]/.test((header?.line ?? rows[0]).cells[0])) return 0;
  const values = rows.reduce((count, row) => count + row.cells.filter((cell) => !isMissing(cell)).length, 0);
  const numbers = rows.reduce((count, row) => count + row.numbers, 0);
  const below = lines.filter((line) => line.start >= rows[0].start && line.comment === undefined);
  const regular = rows.length / Math.max(1, below.length);
  return regular * (numbers > 0 ? 1 + numbers / values + (header ? 0.5 : 0) : 0.5);
}

/** Names right above the data are a header even if there are too few or too many, so that the rows are refused. */
function misfitHeader({ separator, lines, body }: Reading): Header | undefined {
  const line = lines[lines.indexOf(body.rows[0]) - 1];
  const isNames =
    line?.comment === undefined && line?.numbers === 0 && line.cells.length > 1 && line.cells.every(Boolean);
  return isNames && separator !== BLANKS ? { line, names: line.cells } : undefined;
}

/** Without a header, only lines that are plainly not data are passed over, so that a damaged first row is refused. */
function dataStart({ lines, body, header }: Reading, end: number): number {
  const isData = (line: Line): boolean =>
    header
      ? line.start > header.line.start && !isUnderline(line)
      : line === body.rows[0] || 2 * line.numbers > line.cells.filter(Boolean).length;
  // In a first column of text, what looks like a comment may be a label such as #1. The rows' parser tells them apart.
  const mayBeLabel = header !== undefined && body.numeric[0] === false;
  return lines.find((line) => (line.comment === undefined || mayBeLabel) && isData(line))?.start ?? end;
}

function columnsOf({ separator, body, header }: Reading, rows: Line[]): TextColumn[] {
  const length = header?.names.length ?? body.numeric.length;
  const values = Array.from({ length }, (_, column) => valuesIn(rows, column));
  const marks = values.map((own) => (areMostlyNumbers(own) ? marksShownBy(own) : undefined));
  const allMarks = [...new Set(marks.flatMap((own) => own ?? []))];
  const names = values.map((_, column) => {
    const written = header?.names[column]?.replace(/[,;]$/, "").replace(/^(["'])(.*)\1$/, "$2");
    return written || (header && column === 0 ? "index" : `x${column + 1}`);
  });
  const lastPlaces = new Map(names.map((name, column) => [name, column]));
  const repeated = new Set(names.filter((name, column) => lastPlaces.get(name) !== column));
  return values.map((own, column) => {
    const name = names[column];
    const shown = marks[column]?.length ? marks[column] : allMarks;
    const stored = !marks[column] ? "text" : own.length > 0 && own.every(isTruth) ? "bool" : "number";
    const info: ColumnInfo = { name, type: marks[column] ? "number" : "text", list: false, stored };
    if (repeated.has(name)) info.unsupported = "the header has that name twice";
    const usual = separator === ";" && shown.length === 0 && own.some((cell) => cell.includes(",")) ? "," : undefined;
    return {
      info,
      mark: shown.length === 1 ? shown[0] : usual,
      clean: own.length > 2 && own.filter((cell) => !isNumber(cell)).length <= 1,
    };
  });
}

/** `head` is whole lines from the start of the file. */
export function layoutOf(head: Buffer): Layout {
  const first = head.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0;
  const scores = SEPARATORS.map((separator) => scoreOf(readingOf(head, first, separator, ROWS_FOR_SEPARATOR)));
  const separator = SEPARATORS[scores.indexOf(Math.max(...scores))];
  const reading = readingOf(head, first, separator, ROWS_FOR_TYPES);
  reading.header ??= misfitHeader(reading);
  const start = dataStart(reading, head.length);
  const header = reading.header && head.subarray(reading.header.line.start, reading.header.line.end);
  const rows = reading.lines.filter(
    (line) => line.start >= start && line.comment === undefined && !header?.equals(head.subarray(line.start, line.end)),
  );
  const spansLines = rows.some((row) => row.cells.some((cell) => /[\r\n]/.test(cell)));
  return { separator, start, columns: columnsOf(reading, rows), header, spansLines };
}
