import { sum } from "../../../numerics/vectors.ts";
import { isNumber, numberWith } from "./cells.ts";
import { FieldScanner } from "./field-scanner.ts";
import type { Layout } from "./layout.ts";

/** A row under a table that sums it up, as spreadsheets add. */
export interface Footer {
  start: number;
  /** What shows it, and how to write an event that only looks like one. */
  sign: string;
  otherwise: string;
}

interface Row {
  start: number;
  cells: string[];
}

const MOST_FOOTER_ROWS = 8;
const LABELS = "totals?|sums?|means?|averages?|avg|median|summe|gesamt\\w*|mittelwert|somme|moyenne|totale|suma|Σ|∑";
const LABEL = new RegExp(`^(grand |overall |sub-?)?(${LABELS})([\\s:.(]|$)`, "i");
/** A spreadsheet writes its results as it shows them, rounded. */
const ROUNDING = 0.01;

function rowsOf(bytes: Buffer, { separator, header }: Layout): Row[] {
  const scanner = new FieldScanner(bytes, separator);
  const rows: Row[] = [];
  while (scanner.startRow()) {
    const start = scanner.at;
    const cells = scanner.texts();
    const isHeader = header?.equals(bytes.subarray(start, scanner.at));
    if (!(isHeader || cells[0].startsWith("#"))) rows.push({ start, cells });
  }
  return rows;
}

/** A label that its column holds twice is a category of events. */
function labelled(rows: Row[]): Footer | undefined {
  const isOnly = (cell: string, column: number): boolean =>
    rows.filter(({ cells }) => cells[column] === cell).length === 1;
  for (const { start, cells } of rows.slice(1).slice(-MOST_FOOTER_ROWS)) {
    const label = cells.find((cell, column) => LABEL.test(cell) && isOnly(cell, column));
    if (label && cells.some(isNumber)) return { start, sign: `it says "${label}"`, otherwise: "change that label" };
  }
  return undefined;
}

/** Whether at least half of a row's numbers are the sum or the mean of those above. */
function sumsUp({ cells }: Row, above: Row[], { columns }: Layout): boolean {
  const matches = columns.flatMap(({ mark = "." }, column) => {
    const numberIn = (cell = ""): number => Number(numberWith(mark, cell));
    const own = numberIn(cells[column]);
    if (Number.isNaN(own)) return [];
    const values = above.map((row) => numberIn(row.cells[column])).filter(Number.isFinite);
    const [total, isVaried] = [sum(values), new Set(values).size > 1];
    const results = isVaried ? [total, total / values.length] : [total];
    return results.some((result) => Math.abs(own - result) < ROUNDING * Math.abs(result));
  });
  return matches.includes(true) && 2 * matches.filter(Boolean).length >= matches.length;
}

/** Last rows with an empty first field. Their numbers settle it if all rows are at hand, and else their rarity. */
function unlabelled(rows: Row[], layout: Layout, isWhole: boolean): Footer | undefined {
  const end = rows.findLastIndex(({ cells }) => cells[0] !== "") + 1;
  const [above, last] = [rows.slice(0, end), rows.slice(end)];
  if (above.length < 2 || last.length > MOST_FOOTER_ROWS) return undefined;
  const footer = last.find((row) => (isWhole ? sumsUp(row, above, layout) : above.every(({ cells }) => cells[0])));
  return footer && { start: footer.start, sign: "its first field is empty", otherwise: "write nan in that field" };
}

/** `bytes` are a table's last rows, or all of them. */
export function findFooter(bytes: Buffer, layout: Layout, isWhole: boolean): Footer | undefined {
  const rows = rowsOf(bytes, layout);
  return labelled(rows) ?? unlabelled(rows, layout, isWhole);
}
