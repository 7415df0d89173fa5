import { isMissing, isNumber } from "./cells.ts";

/** One of the first rows of a file. */
export interface Line {
  start: number;
  end: number;
  /** A comment's are those behind its mark. */
  cells: string[];
  /** What follows the mark of a comment. */
  comment?: string;
  /** How many of the cells are numbers. */
  numbers: number;
}

/** What the rows with numbers have in common. */
export interface Body {
  rows: Line[];
  width: number;
  /** For each column up to the last that holds anything, whether most of its values are numbers. */
  numeric: boolean[];
}

export interface Header {
  line: Line;
  names: string[];
}

const UNIT = /^([[(].*[\])]|[kMGT]?eV(\/c\S*)?|m?rad|deg|[mcuµμ]m|[np]s|[afpn]b|%)$/;
const LIKE_A_NUMBER = /^[-+.]*\d/;
const RULE = /^[-=_+:| ]+$/;
/** Ways to divide a header that is not written as the rows are, such as "# pt eta" or "pt [GeV]   eta". */
const OTHER_DIVISIONS = [/\s*[,;]\s*/, /\s{2,}|\t/, /\s+(?![[(])/];

/** A row of units or of dashes, under the names. */
export const isUnderline = ({ cells }: Line): boolean =>
  cells.some((cell) => UNIT.test(cell) || RULE.test(cell)) &&
  cells.every((cell) => cell === "" || UNIT.test(cell) || RULE.test(cell));

/** R and pandas leave out the name above row labels. */
function startsWithLabels({ rows, numeric }: Body): boolean {
  const labels = rows.map((row) => row.cells[0]);
  return new Set(labels).size === labels.length && (!numeric[0] || labels.every((label) => /^\d+$/.test(label)));
}

/** The cells as one name for each column, if they can be that. */
function asNames(cells: string[], body: Body): string[] | undefined {
  const { width, numeric } = body;
  const written = cells.slice(0, cells.findLastIndex(Boolean) + 1);
  const short =
    cells.length === numeric.length - 1 &&
    written.length === cells.length &&
    written.length > 1 &&
    startsWithLabels(body);
  const names = short ? ["", ...written] : written;
  if (Math.max(names.length, cells.length) < numeric.length || names.length > width) return undefined;
  const isWord = (name: string): boolean => !(isNumber(name) || isMissing(name) || LIKE_A_NUMBER.test(name));
  const overNumbers = names.filter((name, column) => numeric[column] && name !== "");
  const isWordy = 2 * overNumbers.filter(isWord).length > overNumbers.length;
  if (!isWordy || 2 * names.filter(Boolean).length < numeric.length) return undefined;
  return Array.from({ length: Math.max(names.length, numeric.length) }, (_, column) => names[column] ?? "");
}

/** pandas numbers the columns of a table without names from 0, after an empty cell if it writes the index. */
function numberedNames({ cells }: Line, { rows }: Body): string[] | undefined {
  const indexed = cells[0] === "";
  const numbers = cells.slice(Number(indexed));
  if (numbers.some((cell, column) => cell !== String(column))) return undefined;
  // Without an index, such a row differs from data only in that the first column has no other bare integer.
  const others = rows.slice(1).map((row) => row.cells[0]);
  if (!indexed && (numbers.length < 2 || others.length === 0 || others.some((cell) => /^-?\d+$/.test(cell))))
    return undefined;
  return cells.map((cell) => cell && `x${Number(cell) + 1}`);
}

/** The row that is surely the first of data, or at least not before it. */
function firstFullRow({ rows, numeric }: Body): Line | undefined {
  const isFull = ({ cells }: Line): boolean => {
    const values = cells.filter((_, column) => numeric[column]);
    return (
      values.every((cell) => isNumber(cell) || isMissing(cell)) && 2 * values.filter(isNumber).length > values.length
    );
  };
  return rows.find(isFull) ?? rows[0];
}

/** The names nearest above the data. A comment serves only where no plain line does. */
export function findHeader(lines: Line[], body: Body, textOf: (line: Line) => string): Header | undefined {
  const [first] = body.rows;
  if (!body.numeric.includes(true)) return first && { line: first, names: first.cells };
  const above = lines.slice(0, lines.indexOf(firstFullRow(body) as Line)).reverse();
  const candidates = above.filter((line) => !isUnderline(line));
  for (const isComment of [false, true]) {
    for (const line of candidates.filter((one) => (one.comment !== undefined) === isComment)) {
      const others = line.numbers > 0 ? [] : OTHER_DIVISIONS.map((division) => textOf(line).trim().split(division));
      const names = [line.cells, ...others].map((cells) => asNames(cells, body)).find(Boolean);
      if (names) return { line, names };
    }
  }
  const names = numberedNames(first, body);
  return names && { line: first, names };
}
