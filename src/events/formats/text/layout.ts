import { InputError } from "../../../runtime/errors.ts";
import type { ColumnInfo } from "../../columns.ts";
import type { StatedLayout } from "../format.ts";
import { BLANKS, FieldScanner } from "./field-scanner.ts";
import { type DecimalMark, isMissing, isNumeral, isTruth, markShownBy, startsWithError } from "./fields.ts";
import {
  type Body,
  findHeader,
  isRow,
  isRule,
  isUnits,
  type Line,
  NO_UNIT,
  namesIn,
  type TableHeader,
} from "./header.ts";

export interface TextColumn {
  info: ColumnInfo;
  /** Absent where the first rows do not show it. */
  mark?: DecimalMark;
  /** From a row of units. It is the whole row where that has no field for each column. */
  unit?: string;
}

/** How a table is written. */
export interface TableLayout {
  separator: string;
  /** The byte where the rows start. */
  start: number;
  columns: TextColumn[];
  /** The header's own bytes, which come again where files were joined end to end. */
  header?: Buffer;
  /** Whether the first rows, or all but one, start with a number or a gap. */
  startsWithNumbers: boolean;
  /** The lines above the header, and the rows that the layout was judged from. */
  above: Line[];
  rows: Line[];
}

/** In order of preference. The last, which no line holds, is that of a single column. */
const SEPARATORS = ["\t", ";", ",", "|", BLANKS, "\0"];
const NAMED_SEPARATORS: Record<string, string> = { tab: "\t", blanks: BLANKS };
const COMMENT_MARK = /^(#|%|\/\/|!)+ */;
const [ROWS_FOR_SEPARATOR, ROWS_FOR_TYPES, MOST_WORDY_LINES] = [60, 300, 5000];

function linesOf(head: Buffer, separator: string, from: number, rowsWanted: number): Line[] {
  const scanner = new FieldScanner(head, separator);
  if (head.toString("utf8", 0, 3) === "\ufeff") scanner.at = 3;
  const lines: Line[] = [];
  for (let rows = 0; rows < rowsWanted && lines.length - rows < MOST_WORDY_LINES && scanner.startRow(); ) {
    const start = scanner.at;
    const whole = scanner.restOfLine();
    const text = startsWithError(whole) ? whole : whole.replace(COMMENT_MARK, "");
    const isComment = text !== whole;
    if (!isComment) scanner.at = start;
    const fields = (isComment ? new FieldScanner(Buffer.from(text), separator) : scanner).texts();
    const numbers = isComment ? 0 : fields.filter(isNumeral).length;
    lines.push({ start, end: scanner.at, text, fields, isComment, isIndented: head[start - 1] === 32, numbers });
    if (numbers > 0 && start >= from) rows++;
  }
  return lines;
}

const valuesIn = (rows: Line[], column: number): string[] =>
  rows.map((row) => row.fields[column] ?? "").filter((field) => !isMissing(field));

const areMostlyNumbers = (values: string[]): boolean => 2 * values.filter(isNumeral).length >= values.length;

/** Later rows have more votes on the width, since the first may be settings. numpy saves no events as a lone comment. */
function bodyOf(lines: Line[]): Body {
  const kinds = [lines.filter((line) => line.numbers > 0), lines.filter((line) => !line.isComment), lines.slice(-1)];
  const candidates = kinds.find((kind) => kind.length > 0) ?? [];
  const votes = new Map<number, number>();
  for (const [at, { fields }] of candidates.entries())
    votes.set(fields.length, (votes.get(fields.length) ?? 0) + at + 1);
  const [[width] = [0]] = [...votes].sort(([a, forA], [b, forB]) => forB - forA || b - a);
  const rows = candidates.filter((line) => line.fields.length === width);
  const length = rows.reduce((most, row) => Math.max(most, row.fields.findLastIndex(Boolean) + 1), 0);
  const isNumeric = (column: number): boolean => rows[0].numbers > 0 && areMostlyNumbers(valuesIn(rows, column));
  return { rows, width, numeric: Array.from({ length }, (_, column) => isNumeric(column)) };
}

/** A file's first lines, as one separator divides them. */
interface Division {
  separator: string;
  lines: Line[];
  body: Body;
  header?: TableHeader;
  /** The first line that is surely a row. */
  first?: Line;
}

function startOfLine(head: Buffer, line: number): number {
  const before = head.toString("latin1").split(/(?<=\n|\r(?!\n))/, line);
  if (before.length === line) return before.slice(0, -1).join("").length;
  throw new InputError(`The layout names line ${line}, which is past the end of the table or its first megabyte.`);
}

function divide(head: Buffer, separator: string, stated: StatedLayout, rowsWanted: number): Division {
  const headerStart = stated.header ? startOfLine(head, stated.header) : 0;
  const from = stated.first_row ? startOfLine(head, stated.first_row) : headerStart;
  const lines = linesOf(head, separator, from, rowsWanted);
  const given = stated.header ? lines.find((line) => line.start >= headerStart) : undefined;
  const below = lines.filter((line) => line.start >= from && line !== given);
  const body = bodyOf(below);
  const first = stated.first_row ? below[0] : (below.find((line) => isRow(line, body)) ?? body.rows[0]);
  const guessed = stated.header === undefined ? findHeader(lines.slice(0, lines.indexOf(first)), body) : undefined;
  const header = given ? { line: given, names: namesIn(given, body) ?? given.fields } : guessed;
  return { separator, lines, body, header, first };
}

/** The right separator gives rows of one width, under a header of that width, and leaves numbers whole. */
function scoreOf({ separator, lines, body: { rows, width, numeric }, header }: Division): number {
  const isSingle = separator === "\0";
  if (rows.length === 0 || (width === 1) !== isSingle) return -1;
  if (isSingle && /[,;\t]/.test((header?.line ?? rows[0]).text)) return 0;
  const values = rows.flatMap((row) => row.fields).filter((field) => !isMissing(field)).length;
  const numbers = rows.reduce((count, row) => count + row.numbers, 0);
  const regular =
    rows.length / Math.max(1, lines.filter((line) => line.start >= rows[0].start && !line.isComment).length);
  const isNamed = header && header.names.length >= numeric.length && header.names.length <= width;
  return regular * (numbers > 0 ? 1 + numbers / values + (isNamed ? 0.5 : 0) : 0.5);
}

/** Only lines that are plainly not rows are passed over, so that a damaged first row is refused. */
function firstRow({ lines, body, header, first }: Division): Line | undefined {
  const isNumeric = (line: Line): boolean => 2 * line.numbers > line.fields.filter(Boolean).length;
  if (!header) return lines.find((line) => line === first || line === body.rows[0] || isNumeric(line));
  // In a first column of text, what looks like a comment may be a label such as #1. The rows' parser tells them apart.
  const isNote = (line: Line): boolean => (line.isComment && body.numeric[0]) || isRule(line) || isUnits(line);
  return lines.find((line) => line.start > header.line.start && (isRow(line, body) || !isNote(line)));
}

function columnsOf(names: string[], units: Line | undefined, rows: Line[], usualMark?: DecimalMark): TextColumn[] {
  const values = names.map((_, column) => valuesIn(rows, column));
  const numeric = values.map(areMostlyNumbers);
  const marks = values.map((own, column) => (numeric[column] ? markShownBy(own) : undefined));
  const shown = [...new Set(marks)].filter(Boolean);
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return values.map((own, column) => {
    const stored = !numeric[column] ? "text" : own.length > 0 && own.every(isTruth) ? "bool" : "number";
    const info: ColumnInfo = { name: names[column], type: numeric[column] ? "number" : "text", list: false, stored };
    if (counts.get(info.name) !== 1) info.unsupported = "the header has that name twice";
    const usual = shown.length === 0 && own.some((field) => field.includes(",")) ? usualMark : undefined;
    const written = units?.fields.length === names.length ? units.fields[column] : units?.text;
    const unit = written?.replace(/^[[(]([^[(]*)[\])]$/, "$1");
    const mark = marks[column] ?? (shown.length === 1 ? shown[0] : usual);
    return { info, mark, unit: unit && !NO_UNIT.test(unit) ? unit : undefined };
  });
}

/** `head` is whole lines from the start of the file. What is not `stated` is judged from its first rows. */
export function judgeLayout(head: Buffer, stated: StatedLayout = {}, rowsWanted = ROWS_FOR_TYPES): TableLayout {
  const usual = SEPARATORS.filter((choice) => choice !== stated.decimal || head.includes('"'));
  const choices = stated.separator ? [NAMED_SEPARATORS[stated.separator] ?? stated.separator] : usual;
  const scores = choices.map((choice) => scoreOf(divide(head, choice, stated, ROWS_FOR_SEPARATOR)));
  const division = divide(head, choices[scores.indexOf(Math.max(...scores))], stated, rowsWanted);
  const { separator, lines, body, header } = division;
  const start = (stated.first_row ? division.first : firstRow(division))?.start ?? head.length;
  const rows = lines.filter((line) => line.start >= start && !line.isComment && line.text !== header?.line.text);
  const above = lines.filter((line) => line.start < (header?.line.start ?? start));
  const units = lines.find((line, at) => at > above.length && line.start < start && isUnits(line));
  const names = Array.from({ length: header?.names.length ?? body.numeric.length }, (_, column) => {
    const written = header?.names[column]?.replace(/[,;]$/, "").replace(/^(["'])(.*)\1$/, "$2");
    return written || (header && column === 0 ? "index" : `x${column + 1}`);
  });
  const columns = columnsOf(stated.names ?? names, units, rows, separator === ";" ? "," : undefined);
  for (const column of columns) column.mark = stated.decimal ?? column.mark;
  const firsts = valuesIn(rows, 0);
  const startsWithNumbers = firsts.length > 2 && firsts.filter((field) => !isNumeral(field)).length <= 1;
  const headerBytes = header && head.subarray(header.line.start, header.line.end);
  return { separator, start, columns, header: headerBytes, startsWithNumbers, above, rows };
}
