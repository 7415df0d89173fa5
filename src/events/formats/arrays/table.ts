import { requireWithinLimit } from "../../../runtime/limits.ts";
import { evenRanges, type RangedColumn, type RangedTable, type RowRange, unsupportedColumn } from "../ranged-file.ts";
import { arrayType, type ElementType, joinNames, spreadType } from "./value-types.ts";

/** An array of a numpy or HDF5 file, whose first axis runs over events. */
export interface StoredArray {
  /** Its place in the file, such as "jets/pt". */
  path: string;
  shape: number[];
  type: ElementType;
  /** How many rows are compressed together. */
  chunkRows?: number;
  /** Whether rows can be reached only by unpacking all before them, so that one thread should read them all. */
  forwardOnly?: boolean;
  /** The bytes of these rows, in C order. */
  read(range: RowRange): Uint8Array | Promise<Uint8Array>;
}

/** An array, and the type of one of its rows, which names its columns. */
export interface NamedArray {
  array: StoredArray;
  row: ElementType;
}

/** A step stays in the processor's cache while its columns are picked out. */
const STEP_ROWS = 2 ** 16;
const STEP_BYTES = 2 ** 20;
/** Data that need no unpacking are read so quickly that a smaller part would not pay for starting a thread. */
const PLAIN_PART_ROWS = 2 ** 20;
const CHUNKED_PART_ROWS = 2 ** 17;

const roundUp = (count: number, unit: number): number => unit * Math.ceil(count / unit);

const renamed = (type: ElementType, name: string): ElementType => ({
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
  return {
    array,
    row: inner.length === 1 ? spreadType(array.type, inner[0], numbered) : arrayType(array.type, inner, numbered),
  };
}

/** The columns of one array share one reading of each range. */
function columnsOf({ array, row }: NamedArray): RangedColumn[] {
  let last: { range: RowRange; bytes: ReturnType<StoredArray["read"]> } | undefined;
  const bytesOf: StoredArray["read"] = (range) => {
    if (last?.range !== range) last = { range, bytes: array.read(range) };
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
  const stepRows = roundUp(Math.min(STEP_ROWS, STEP_BYTES / widest), chunkRows);
  const partRows = roundUp(chunkRows > 1 ? CHUNKED_PART_ROWS : PLAIN_PART_ROWS, stepRows);
  const parts = evenRanges(rows, arrays.some(({ array }) => array.forwardOnly) ? Math.max(1, rows) : partRows);
  return { columns: arrays.flatMap(columnsOf), parts, stepEnd: (start) => start + stepRows };
}
