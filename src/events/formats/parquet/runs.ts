import { readVarInt } from "hyparquet/src/thrift.js";
import type { DataReader } from "hyparquet/src/types.js";
import { Damage } from "../damage.ts";

/** With its first bit anywhere in a byte, a value of this many bits lies within one 32-bit word. */
const WIDEST = 25;

export const readerOf = (bytes: Uint8Array): DataReader => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

function unpackBits(view: DataView, start: number, width: number, out: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1;
  for (let at = from, bit = 0; at < to; at++, bit += width) {
    out[at] = (view.getInt32(start + (bit >>> 3), true) >>> (bit & 7)) & mask;
  }
}

/** Whether the first `count` values, of at most 8 bits, are one run of `value`. */
export function isOneRun(bytes: Uint8Array, value: number, count: number): boolean {
  const reader = readerOf(bytes);
  const header = bytes.length > 1 ? readVarInt(reader) : 1;
  return (header & 1) === 0 && header >>> 1 >= count && bytes[reader.offset] === value;
}

/**
 * Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary indices. hyparquet's own decoder
 * trusts a run's length, so that one damaged byte can fill the memory.
 */
export function decodeRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  if (!(width <= WIDEST)) throw new Damage(`its values are packed in ${width} bits, past the limit of ${WIDEST}`);
  const out = new Int32Array(count);
  const padded = new Uint8Array(bytes.length + 4);
  padded.set(bytes);
  const reader = readerOf(padded);
  for (let filled = 0; filled < count && width > 0; ) {
    const header = readVarInt(reader);
    const isPacked = (header & 1) === 1;
    const length = Math.min(count - filled, (header >>> 1) * (isPacked ? 8 : 1));
    const start = reader.offset;
    reader.offset += Math.ceil((width * (isPacked ? length : 1)) / 8);
    if (reader.offset > bytes.length) throw new Damage("a page ends before its values do");
    if (isPacked) unpackBits(reader.view, start, width, out, filled, filled + length);
    else out.fill(reader.view.getInt32(start, true) & ((1 << width) - 1), filled, filled + length);
    filled += length;
  }
  return out;
}
