// Room for the arrays that live only while one slice of events is evaluated. Making and collecting a buffer for each
// would take longer than the arithmetic, and memory that is used again stays in the processor's cache.
import type { Column, FlatColumn } from "./columns.ts";

type Values = Float32Array | Float64Array | Int32Array | Uint32Array;

interface ArrayType<Own> {
  new (length: number): Own;
  new (buffer: ArrayBuffer, start: number, length: number): Own;
  readonly BYTES_PER_ELEMENT: number;
}

const ROOM_BYTES = 2 ** 24;
let room: ArrayBuffer | undefined;
/** All the room counts as used outside `withScratch`. */
let used = ROOM_BYTES;

/** An array whose contents are arbitrary, so the caller writes all of it. Outside `withScratch` it is an ordinary one. */
export function scratch<Own extends Values>(type: ArrayType<Own>, length: number): Own {
  const end = used + 8 * Math.ceil((length * type.BYTES_PER_ELEMENT) / 8);
  if (end >= ROOM_BYTES) return new type(length);
  const values = new type(room as ArrayBuffer, used, length);
  used = end;
  return values;
}

/** The offsets of so many lists, of which only the first, 0, is written. */
export function scratchOffsets(rows: number): Uint32Array {
  const offsets = scratch(Uint32Array, rows + 1);
  offsets[0] = 0;
  return offsets;
}

/** Whatever `act` keeps of the columns that it computes must go through `lasting` or `lastingColumn`. */
export function withScratch(act: () => void): void {
  room ??= new ArrayBuffer(ROOM_BYTES);
  used = 0;
  try {
    act();
  } finally {
    used = ROOM_BYTES;
  }
}

export const lasting = <Own extends Values>(values: Own): Own =>
  values.buffer === room ? (values.slice() as Own) : values;

function lastingItems(column: FlatColumn): FlatColumn {
  if (column.kind === "numbers") return { kind: "numbers", values: lasting(column.values) };
  return column.kind === "text" ? { ...column, codes: lasting(column.codes) } : column;
}

export const lastingColumn = (column: Column): Column =>
  column.kind === "lists"
    ? { ...column, offsets: lasting(column.offsets), items: lastingItems(column.items) }
    : lastingItems(column);
