import { isMissing, isNumeral } from "./fields.ts";

/** One of the first lines of a file. Of a comment, `text` and `fields` are what follows its mark. */
export interface Line {
  start: number;
  end: number;
  text: string;
  fields: string[];
  isComment: boolean;
  isIndented: boolean;
  /** How many of the fields are numbers. */
  numbers: number;
}

/** The rows of the commonest width. */
export interface Body {
  rows: Line[];
  width: number;
  /** For each column up to the last that holds anything, whether most of its values are numbers. */
  numeric: boolean[];
}

export interface TableHeader {
  line: Line;
  names: string[];
}

const UNIT = /^([[(].*[\])]|[kMGT]?e[Vv](\W\S*)?|[MGT]EV|m?rad|deg|[mcuµμ]m|[np]s|(1?\/)?[afpnuµμm]b(\W\S*)?|%)$/;
export const NO_UNIT = /^(|1|-+|none|unitless|dimensionless|events|counts|a\.u\.|arb.*)$/i;
const RULE = /^[-=_+:|,;\s]+$/;
/** What a sentence or a program's banner has, and a column's name seldom does. */
const PROSE = /^(with|by|from|of|the|for|and|after|at|on|in|using|generated|events|sample|madgraph.*|pythia.*)$|[:=@]/i;
/** Ways to divide a header that is not written as the rows are: "# pt eta", "pt [GeV]   eta" or ROOT's "pt/F:eta/F". */
const OTHER_DIVISIONS = [/\s*[,;]\s*/, /\s{2,}|\t/, /\s+(?![[(])/, /(?:\/[a-z])?(?::|$)/i];

export const isRule = ({ text }: Line): boolean => RULE.test(text);

export const isUnits = ({ fields }: Line): boolean =>
  fields.some((field) => UNIT.test(field)) &&
  2 * fields.filter((field) => UNIT.test(field) || NO_UNIT.test(field)).length > fields.length;

/** Whether a line has the table's width, and nothing but numbers and gaps where its rows have numbers. */
export function isRow(line: Line, { width, numeric }: Body): boolean {
  const values = line.fields.filter((field, column) => numeric[column] && field !== "");
  const fits = !line.isComment && line.fields.length === width && !isRule(line);
  return fits && values.length > 0 && values.every((field) => isNumeral(field) || isMissing(field));
}

/** R and pandas leave out the name above row labels. Other numbers in a first column may be a column that lacks one. */
function isOverLabels({ isIndented }: Line, { rows, numeric }: Body): boolean {
  const labels = rows.map((row) => row.fields[0]);
  const isCounted = [0, 1].some((first) => labels.every((label, row) => label === String(first + row)));
  const isMarked = !numeric[0] || rows[0].text.startsWith('"') || isIndented;
  return isCounted || (isMarked && new Set(labels).size === labels.length);
}

/** The line as one name for each column, if it can be that. */
export function namesIn(line: Line, body: Body): string[] | undefined {
  const { width, numeric } = body;
  const isWord = (name: string): boolean => !(isNumeral(name) || isMissing(name) || /^[-+.]*\d/.test(name));
  const others = line.numbers > 0 ? [] : OTHER_DIVISIONS.map((division) => line.text.trim().split(division));
  for (const fields of [line.fields, ...others]) {
    const written = fields.slice(0, fields.findLastIndex(Boolean) + 1);
    const isShort = written.length > 1 && fields.length === numeric.length - 1 && isOverLabels(line, body);
    const names = isShort ? ["", ...written] : written;
    const overNumbers = names.filter((name, column) => numeric[column] && name !== "");
    const fits = Math.max(names.length, fields.length) >= numeric.length && names.length <= width;
    const isWordy = 2 * overNumbers.filter(isWord).length > overNumbers.length;
    if (fits && isWordy && 2 * names.filter(Boolean).length >= numeric.length)
      return Array.from({ length: Math.max(names.length, numeric.length) }, (_, column) => names[column] ?? "");
  }
  return undefined;
}

/** pandas numbers the columns of a table without names from 0. Only floats below tell such a row from data. */
function isNumbering({ fields }: Line, { rows }: Body): boolean {
  const numbers = fields.slice(fields[0] === "" ? 1 : 0);
  const overFloats =
    numbers.length > 1 && rows.length > 1 && rows.slice(1).every((row) => /[^-\d]/.test(row.fields[0]));
  return numbers.every((field, column) => field === String(column)) && (fields[0] === "" || overFloats);
}

/**
 * The header is the plain line nearest above the rows that names each column, or else the comment that does and reads
 * least like a sentence. A row of units serves only where nothing else does.
 */
export function findHeader(above: Line[], body: Body): TableHeader | undefined {
  const [first] = body.rows;
  if (!body.numeric.includes(true)) return first && { line: first, names: first.fields };
  const rank = ({ line, names }: TableHeader): number =>
    isUnits(line) ? 2 : line.isComment ? 1 + names.filter((name) => PROSE.test(name)).length / (names.length + 1) : 0;
  const fitting = above.toReversed().flatMap((line) => {
    const names = namesIn(line, body);
    return names && !isRule(line) ? { line, names } : [];
  });
  if (fitting.length > 0) return fitting.sort((a, b) => rank(a) - rank(b))[0];
  if (isNumbering(first, body))
    return { line: first, names: first.fields.map((field) => field && `x${Number(field) + 1}`) };
  // Names right above the rows are a header even if there are too few or too many, so that the rows are refused.
  const line = above[above.length - 1];
  const isNames = line?.numbers === 0 && !line.isComment && line.fields.length > 1 && line.fields.every(Boolean);
  return isNames && /[,;\t|]/.test(first.text) ? { line, names: line.fields } : undefined;
}
