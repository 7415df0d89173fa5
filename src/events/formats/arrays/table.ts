import { requireWithinLimit } from "../../../runtime/limits.ts";
import { evenRanges, type RangedColumn, type RangedTable, type RowRange, unsupportedColumn } from "../ranged-file.ts";
import { arrayType, joinNames, spreadType, type ValueType } from "./value-types.ts";

/** An array of a numpy or HDF5 file, whose first axis runs over events. */
export interface StoredArray {
  /** Its place in the file, such as "jets/pt". */
  path: string;
  shape: number[];
  type: ValueType;
  /** How many rows are compressed together. */
  chunkRows?: number;
  /** The bytes of these rows, in C order. */
  read(range: RowRange): Uint8Array | Promise<Uint8Array>;
}

/** An array, and the type of one of its rows, which names its columns. */
export interface NamedArray {
  array: StoredArray;
  row: ValueType;
}

const PART_ROWS = 2 ** 18;
const PART_BYTES = 32 * 2 ** 20;

const renamed = (type: ValueType, name: string): ValueType => ({
  width: type.width,
  columns: type.columns.map(({ info, decode }) => ({ info: { ...info, name: joinNames(name, info.name) }, decode })),
});

/** An array among others, whose columns carry its name. */
export const underName = (array: StoredArray, name: string): NamedArray => ({
  array,
  row: renamed(arrayType(array.type, array.shape.slice(1)), name),
});

/** An array as a table of its own. Its columns are its fields, or x1, x2 and so on along its last axis. */
export function asTable(array: StoredArray, name: string): NamedArray {
  const [, ...inner] = array.shape;
  const numbered = (index: number): string => `x${index + 1}`;
  if (array.type.columns.some(({ info }) => info.name !== "")) return underName(array, "");
  if (inner.length === 0) return underName(array, name || numbered(0));
  return { array, row: inner.length === 1 ? spreadType(array.type, inner[0], numbered) : arrayType(array.type, inner, numbered) };
}

/** The columns of one array share one reading of each range. */
function columnsOf({ array, row }: NamedArray): RangedColumn[] {
  let last: { range: RowRange; bytes: Uint8Array } | undefined;
  const bytesOf = async (range: RowRange): Promise<Uint8Array> => {
    if (row.columns.length === 1) return array.read(range);
    if (last?.range !== range) last = { range, bytes: await array.read(range) };
    return last.bytes;
  };
  return row.columns.map(({ info, decode }) =>
    info.unsupported
      ? unsupportedColumn(info.name, info.stored ?? "", info.unsupported)
      : { info, read: async (range) => decode(await bytesOf(range)) },
  );
}

/** Arrays of `rows` rows each, side by side. */
export function arrayTable(arrays: NamedArray[], rows: number): RangedTable {
  const remedy = "Divide it into several files.";
  requireWithinLimit(rows, "events", `rows in array "${arrays[0]?.array.path}"`, remedy);
  const widest = arrays.reduce((most, { row }) => Math.max(most, row.width), 1);
  const chunkRows = arrays.reduce((most, { array }) => Math.max(most, array.chunkRows ?? 1), 1);
  const partRows = chunkRows * Math.ceil(Math.min(PART_ROWS, PART_BYTES / widest) / chunkRows);
  return { columns: arrays.flatMap(columnsOf), parts: evenRanges(rows, partRows) };
}
