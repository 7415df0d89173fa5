import { sum } from "../../../numerics/vectors.ts";
import { FieldScanner } from "./field-scanner.ts";
import { isNumeral, numberWith } from "./fields.ts";
import type { TableLayout } from "./layout.ts";

/** A row under a table that sums it up, as spreadsheets add. */
export interface Footer {
  start: number;
  /** What shows it, and how to write a row of data that only looks like one. */
  sign: string;
  otherwise: string;
}

const MOST_FOOTER_ROWS = 8;
const LABELS = "totals?|sums?|means?|averages?|avg|median|summe|gesamt\\w*|mittelwert|somme|moyenne|totale|suma|Σ|∑";
const LABEL = new RegExp(`^(grand |overall |sub-?)?(${LABELS})([\\s:.(]|$)`, "i");
/** A spreadsheet writes its results as it shows them, rounded. */
const ROUNDING = 0.01;

/** Whether a number may be the sum or mean of a column, and whether chance can hardly have made it so. */
function compare(
  own: number,
  values: number[],
  columns: number,
  isWhole: boolean,
): { fits: boolean; isTelling: boolean } {
  const [total, largest] = [sum(values), values.reduce((most, value) => Math.max(most, Math.abs(value)), 0)];
  // A lone column such as 100, 200, 300, 400, 1000 is too short to tell.
  const isOutlier = Math.abs(own) > 2 * largest && (columns > 1 || values.length > 9);
  // The rows that are not at hand can only add to a sum, unless the column has both signs.
  if (!isWhole) {
    const isPastSum = Math.abs(own) >= (1 - ROUNDING) * Math.abs(total);
    const isSigned = values.some((value) => value * total < 0);
    return {
      fits: isPastSum || isSigned,
      isTelling: isPastSum && isOutlier && !isSigned && values.filter(Boolean).length > 100,
    };
  }
  const results = new Set(values).size > 1 ? [total, total / values.length] : [total];
  const isWithin = (share: number): boolean =>
    results.some((result) => Math.abs(own - result) <= share * Math.abs(own));
  const digits = own.toExponential().replace(/e.*|\D/g, "").length;
  return { fits: isWithin(ROUNDING), isTelling: values.length > 1 && (isOutlier || (digits > 4 && isWithin(1e-6))) };
}

/** `bytes` are a table's last rows, or all of them. */
export function findFooter(bytes: Buffer, layout: TableLayout, isWhole: boolean): Footer | undefined {
  const scanner = new FieldScanner(bytes, layout.separator);
  const rows: { start: number; fields: string[] }[] = [];
  while (scanner.startRow()) {
    const [start, fields] = [scanner.at, scanner.texts()];
    if (!(layout.header?.equals(bytes.subarray(start, scanner.at)) || fields[0][0] === "#"))
      rows.push({ start, fields });
  }
  const numbers = layout.columns.flatMap(({ info, mark = "." }, column) => {
    const numberIn = (field = ""): number => (mark === "." && Number(field)) || Number(numberWith(mark, field));
    return info.type === "number" && info.name !== "index" ? [rows.map(({ fields }) => numberIn(fields[column]))] : [];
  });
  const lastFilled = rows.findLastIndex(({ fields }) => fields[0] !== "");
  for (let row = Math.max(1, rows.length - MOST_FOOTER_ROWS); row < rows.length; row++) {
    const { start, fields } = rows[row];
    // A label that its column holds twice is a category of events.
    const isOnly = (column: number): boolean =>
      rows.filter((one) => one.fields[column] === fields[column]).length === 1;
    const label = fields.find((field, column) => LABEL.test(field) && isOnly(column));
    if (label && fields.some(isNumeral)) return { start, sign: `it says "${label}"`, otherwise: "change that label" };
    const filled = numbers.filter((values) => !Number.isNaN(values[row]));
    const found = filled.map((values) =>
      compare(values[row], values.slice(0, row).filter(Number.isFinite), filled.length, isWhole),
    );
    const fitting = found.filter(({ fits }) => fits).length;
    if (fitting === found.length && found.some(({ isTelling }) => isTelling))
      return { start, sign: "it sums up the rows above", otherwise: "move it further up" };
    const isSummary = isWhole ? 2 * fitting >= (found.length || 1) : rows.slice(0, row).every((one) => one.fields[0]);
    if (row > lastFilled && row > 1 && isSummary)
      return { start, sign: "its first field is empty", otherwise: "write nan in that field" };
  }
  return undefined;
}
