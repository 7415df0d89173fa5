import { numbersColumn, textColumn } from "./build-columns.ts";
import type { Batch, Column, FlatColumn, ListColumn, Numbers } from "./columns.ts";

export function rowCount(column: Column): number {
  if (column.kind === "lists") return column.offsets.length - 1;
  return column.kind === "text" ? column.codes.length : column.values.length;
}

/** The values as numbers. Integers past 2⁵³ are rounded, and text has none. */
export function numbersOf(column: FlatColumn): Numbers {
  if (column.kind === "text") throw new Error("A column of text was used as numbers.");
  if (column.kind === "numbers") return column.values;
  return Float64Array.from(column.values, (value, row) => (column.missing?.[row] ? Number.NaN : Number(value)));
}

/** The values at these rows, in this order. A row of -1 gives a missing value. */
function takeNumbers(values: Numbers, rows: Int32Array): Numbers {
  const taken = values instanceof Float32Array ? new Float32Array(rows.length) : new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) taken[index] = rows[index] < 0 ? Number.NaN : values[rows[index]];
  return taken;
}

/** The values at these rows, in this order. A row of -1 gives a missing value. */
export function takeFlat(column: FlatColumn, rows: Int32Array): FlatColumn {
  if (column.kind === "numbers") return numbersColumn(takeNumbers(column.values, rows));
  if (column.kind === "text") return { ...column, codes: rows.map((row) => (row < 0 ? -1 : column.codes[row])) };
  const values = new (column.values.constructor as BigInt64ArrayConstructor)(rows.length);
  const missing = new Uint8Array(rows.length);
  rows.forEach((row, index) => {
    if (row < 0 || column.missing?.[row]) missing[index] = 1;
    else values[index] = column.values[row];
  });
  return { kind: "integers", values, missing };
}

/** These rows of a column, in this order. */
export function takeRows(column: Column, rows: Int32Array): Column {
  if (column.kind !== "lists") return takeFlat(column, rows);
  const offsets = new Uint32Array(rows.length + 1);
  for (let index = 0; index < rows.length; index++) {
    offsets[index + 1] = offsets[index] + column.offsets[rows[index] + 1] - column.offsets[rows[index]];
  }
  const items = new Int32Array(offsets[rows.length]);
  for (let index = 0; index < rows.length; index++) {
    const shift = column.offsets[rows[index]] - offsets[index];
    for (let item = offsets[index]; item < offsets[index + 1]; item++) items[item] = item + shift;
  }
  const missing = column.missing && Uint8Array.from(rows, (row) => column.missing?.[row] ?? 0);
  return { kind: "lists", offsets, items: takeFlat(column.items, items), missing };
}

/** A column's numbers, or those in all its lists that are not missing. */
export function allNumbersOf(column: Column): Numbers {
  if (column.kind !== "lists") return numbersOf(column);
  const { missing } = column;
  if (!missing) return numbersOf(column.items);
  const present = Int32Array.from(missing.keys()).filter((row) => !missing[row]);
  return numbersOf((takeRows(column, present) as ListColumn).items);
}

function sliceFlat(column: FlatColumn, start: number, end: number): FlatColumn {
  if (column.kind === "text") return { ...column, codes: column.codes.subarray(start, end) };
  if (column.kind === "numbers") return numbersColumn(column.values.subarray(start, end));
  return { ...column, values: column.values.subarray(start, end), missing: column.missing?.subarray(start, end) };
}

/** The rows from `start` up to `end`, without copying the values. */
export function sliceRows(column: Column, start: number, end: number): Column {
  if (column.kind !== "lists") return sliceFlat(column, start, end);
  const first = column.offsets[start];
  const offsets = column.offsets.slice(start, end + 1);
  for (let row = 0; row < offsets.length; row++) offsets[row] -= first;
  const items = sliceFlat(column.items, first, column.offsets[end]);
  return { kind: "lists", offsets, items, missing: column.missing?.subarray(start, end) };
}

export const lengthOf = (pieces: readonly { length: number }[]): number =>
  pieces.reduce((sum, piece) => sum + piece.length, 0);

/** Copies the pieces into `target`, one after another. */
export function joinInto<Values extends { length: number; set(values: never, at: number): void }>(
  target: Values,
  pieces: readonly { length: number }[],
): Values {
  let at = 0;
  for (const piece of pieces) {
    target.set(piece as never, at);
    at += piece.length;
  }
  return target;
}

function joinMissing(pieces: (Column & { missing?: Uint8Array })[]): Uint8Array | undefined {
  if (pieces.every((piece) => !piece.missing)) return undefined;
  const marks = pieces.map((piece) => piece.missing ?? new Uint8Array(rowCount(piece)));
  return joinInto(new Uint8Array(lengthOf(marks)), marks);
}

function joinFlat(pieces: FlatColumn[]): FlatColumn {
  const rows = pieces.reduce((sum, piece) => sum + rowCount(piece), 0);
  if (pieces.every((piece) => piece.kind === "text")) {
    return textColumn(pieces.flatMap(({ codes, labels }) => Array.from(codes, (code) => labels[code])));
  }
  const exact = pieces.find((piece) => piece.kind === "integers");
  if (exact) {
    const integers = pieces.map((piece) => (piece.kind === "integers" ? piece : asIntegers(numbersOf(piece))));
    const values = new (exact.values.constructor as BigInt64ArrayConstructor)(rows);
    joinInto(
      values,
      integers.map((piece) => piece.values),
    );
    return { kind: "integers", values, missing: joinMissing(integers) };
  }
  const numbers = pieces.map(numbersOf);
  const single = numbers.every((values) => values instanceof Float32Array);
  return numbersColumn(joinInto(single ? new Float32Array(rows) : new Float64Array(rows), numbers));
}

const asIntegers = (values: Numbers): FlatColumn & { kind: "integers" } => ({
  kind: "integers",
  values: BigInt64Array.from(values, (value) => (Number.isInteger(value) ? BigInt(value) : 0n)),
  missing: Uint8Array.from(values, (value) => Number(!Number.isInteger(value))),
});

/** Consecutive pieces of one column, joined. */
export function joinRows(pieces: Column[]): Column {
  if (pieces.length === 1) return pieces[0];
  const lists = pieces.filter((piece) => piece.kind === "lists");
  if (lists.length === 0) return joinFlat(pieces as FlatColumn[]);
  const offsets = new Uint32Array(1 + lists.reduce((sum, list) => sum + rowCount(list), 0));
  let row = 0;
  for (const list of lists) {
    const shift = offsets[row];
    for (let index = 1; index < list.offsets.length; index++) offsets[++row] = shift + list.offsets[index];
  }
  return { kind: "lists", offsets, items: joinFlat(lists.map((list) => list.items)), missing: joinMissing(lists) };
}

/** A batch in slices of at most `size` rows. */
export function* slicesOf(batch: Batch, size: number): Generator<Batch> {
  for (let start = 0; start < batch.rows; start += size) {
    const end = Math.min(batch.rows, start + size);
    const columns = new Map([...batch.columns].map(([name, column]) => [name, sliceRows(column, start, end)]));
    yield { rows: end - start, columns };
  }
}
