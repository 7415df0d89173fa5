// Room for the arrays that live only while one slice of events is evaluated. Making and collecting a buffer for each
// would take longer than the arithmetic, and memory that is used again stays in the processor's cache.
import type { Column, FlatColumn } from "./columns.ts";

type Values = Float32Array | Float64Array | Int32Array | Uint32Array;

interface ArrayType<Own> {
  new (length: number): Own;
  new (buffer: ArrayBuffer, start: number, length: number): Own;
  readonly BYTES_PER_ELEMENT: number;
}

/** The room grows with the need, since a small notebook may be run with little address space to spare. */
const MOST_ROOM_BYTES = 2 ** 24;
let room = new ArrayBuffer(0);
/** The bytes that the current slice has asked for. Outside `withScratch` all the room counts as used. */
let used = Number.POSITIVE_INFINITY;
let lastUsed = 0;

/** An array whose contents are arbitrary, so the caller writes all of it. Outside `withScratch` it is an ordinary one. */
export function scratch<Own extends Values>(type: ArrayType<Own>, length: number): Own {
  const start = used;
  used += 8 * Math.ceil((length * type.BYTES_PER_ELEMENT) / 8);
  return used < room.byteLength ? new type(room, start, length) : new type(length);
}

/** The offsets of so many lists, of which only the first, 0, is written. */
export function scratchOffsets(rows: number): Uint32Array {
  const offsets = scratch(Uint32Array, rows + 1);
  offsets[0] = 0;
  return offsets;
}

/** Whatever `act` keeps of the columns that it computes must go through `lasting` or `lastingColumn`. */
export function withScratch(act: () => void): void {
  if (lastUsed > room.byteLength) room = new ArrayBuffer(Math.min(2 * lastUsed, MOST_ROOM_BYTES));
  used = 0;
  try {
    act();
  } finally {
    lastUsed = Math.min(used, MOST_ROOM_BYTES);
    used = Number.POSITIVE_INFINITY;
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
