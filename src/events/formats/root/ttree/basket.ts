import type { BinaryFile } from "../../binary-file.ts";
import { ByteCursor } from "../../cursor.ts";
import { Damage } from "../../damage.ts";
import { unpack } from "../compression.ts";
import { readKey } from "../keys.ts";

/** Consecutive entries of one branch (TBasket). */
export interface Basket {
  entries: number;
  data: Buffer;
  /** Reads, once, where each entry starts in `data`, and where the last ends. Entries of one size need none. */
  starts?(): Int32Array;
}

interface BasketHeader {
  keyBytes: number;
  objectBytes: number;
  entries: number;
  /** Where the entries end, counted from the start of the key. */
  last: number;
  /** Whether the basket stores the sizes of entries, or nothing, in place of their starts (kGenerateOffsetMap). */
  storesSizes: boolean;
  flag: number;
}

function readHeader(cursor: ByteCursor): BasketHeader {
  const { keyBytes, objectBytes, className } = readKey(cursor);
  if (className !== "TBasket") throw new Damage("no basket is where the tree says that one is");
  cursor.skip(6); // version and buffer size
  const features = cursor.int32() < 0 ? cursor.uint8() : 0;
  const [entries, last, flag] = [cursor.int32(), cursor.int32(), cursor.uint8()];
  return { keyBytes, objectBytes, entries, last, storesSizes: (features & 1) === 1, flag };
}

function readStarts(cursor: ByteCursor, { entries, keyBytes, last, storesSizes }: BasketHeader): Int32Array {
  const stored = cursor.int32();
  if (entries < 0 || stored < entries) throw new Damage(`a basket places ${stored} of its ${entries} entries`);
  const starts = new Int32Array(entries + 1);
  const bytes = Buffer.from(starts.buffer, 0, 4 * entries);
  bytes.set(cursor.take(4 * stored).subarray(0, bytes.length));
  bytes.swap32();
  let previous = 0;
  let overlap = 0;
  for (let entry = 0; entry <= entries; entry++) {
    const start = entry === entries ? last - keyBytes : (starts[entry] + (storesSizes ? previous : -keyBytes)) | 0;
    overlap |= +(start < previous);
    starts[entry] = start;
    previous = start;
  }
  if (overlap) throw new Damage("the entries of a basket overlap");
  if (entries > 0 && starts[0] !== 0) throw new Damage("the first entry of a basket is out of place");
  return starts;
}

/** A basket in a record of its own: the key, and then the entries and their starts, compressed together. */
export async function readBasket(source: BinaryFile, start: number, storedBytes: number): Promise<Basket> {
  const record = source.read(start, storedBytes);
  const header = readHeader(new ByteCursor(record, "big"));
  const body = new ByteCursor(await unpack(record.subarray(header.keyBytes), header.objectBytes), "big");
  const data = body.take(header.last - header.keyBytes);
  return { entries: header.entries, data, starts: body.left > 0 ? () => readStarts(body, header) : undefined };
}

/**
 * A basket that was not yet full when the tree was written, and lies inside it. Its flag tells what follows: the
 * starts unless it ends in 2 or is 80 or more, displacements if it is in the forties or fifties, and then the buffer.
 */
export function readEmbeddedBasket(cursor: ByteCursor): Basket {
  const header = readHeader(cursor);
  const { entries, last, keyBytes } = header;
  const flag = header.flag % 80;
  if (entries === 0 || (flag !== 1 && flag <= 10)) return { entries: 0, data: Buffer.alloc(0) };
  const hasStarts = header.flag < 80 && flag % 10 !== 2;
  const starts = hasStarts ? readStarts(cursor, { ...header, storesSizes: false }) : undefined;
  if (hasStarts && flag > 40) cursor.skip(4 * cursor.int32());
  return { entries, data: cursor.take(last).subarray(keyBytes), starts: starts && (() => starts) };
}
