import { pipeline, Readable } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import { messageOf } from "../../../runtime/errors.ts";
import { Cursor } from "../cursor.ts";
import { Damage, Unsupported } from "../damage.ts";
import { requireBlockSize, type Source } from "../source.ts";
import type { NpyBytes } from "./array.ts";

// The records of PKWARE's APPNOTE.TXT. The zip libraries unpack a member whole, where an array must stream.

export interface Member {
  name: string;
  method: number;
  checksum: number;
  size: number;
  storedBytes: number;
  headerStart: number;
}

const [STORED, DEFLATED] = [0, 8];
/** A field of four bytes with this value is in the ZIP64 record instead. */
const IN_ZIP64 = 0xffff_ffff;
const PIECE_BYTES = 2 ** 18;
/** The most that deflate can shrink its input by. */
const HIGHEST_RATIO = 1032;

function recordAt(source: Source, start: number, length: number, signature: string): Cursor {
  const cursor = new Cursor(source.read(start, length), "little");
  if (cursor.text(4) !== signature) throw new Damage(`the archive lacks a record at byte ${start}`);
  return cursor;
}

function findDirectory(source: Source): { count: number; bytes: number; start: number } {
  const tail = source.readUpTo(Math.max(0, source.size - 2 ** 17), 2 ** 17);
  const cursor = new Cursor(tail, "little");
  const end = tail.lastIndexOf("PK\x05\x06");
  if (end < 0) throw new Damage("the archive has no index at its end");
  if (end < 20 || tail.toString("latin1", end - 20, end - 16) !== "PK\x06\x07") {
    cursor.at = end + 10;
    return { count: cursor.uint16(), bytes: cursor.uint32(), start: cursor.uint32() };
  }
  cursor.at = end - 12;
  const wide = recordAt(source, cursor.int64(), 56, "PK\x06\x06");
  wide.at = 32;
  return { count: wide.int64(), bytes: wide.int64(), start: wide.int64() };
}

function readMember(cursor: Cursor): Member {
  if (cursor.text(4) !== "PK\x01\x02") throw new Damage("an entry of the archive's index is out of place");
  cursor.skip(6); // versions and flags
  const method = cursor.uint16();
  cursor.skip(4); // date
  const [checksum, storedBytes, size] = [cursor.uint32(), cursor.uint32(), cursor.uint32()];
  const [nameBytes, extraBytes, commentBytes] = [cursor.uint16(), cursor.uint16(), cursor.uint16()];
  cursor.skip(8); // disk and attributes
  const member = { method, checksum, size, storedBytes, headerStart: cursor.uint32(), name: cursor.text(nameBytes) };
  for (const extra = new Cursor(cursor.take(extraBytes), "little"); extra.left > 0; ) {
    const [id, record] = [extra.uint16(), new Cursor(extra.take(extra.uint16()), "little")];
    for (const field of ["size", "storedBytes", "headerStart"] as const) {
      if (id === 1 && member[field] === IN_ZIP64) member[field] = record.int64();
    }
  }
  cursor.skip(commentBytes);
  return member;
}

export function readMembers(source: Source): Member[] {
  const { count, bytes, start } = findDirectory(source);
  const cursor = new Cursor(source.read(start, bytes), "little");
  const members = cursor.repeat(count, () => readMember(cursor));
  if (cursor.left > 0) throw new Damage("the archive's index is longer than it says");
  return members;
}

function* pieces(source: Source, start: number, length: number): Generator<Buffer> {
  for (let done = 0; done < length; done += PIECE_BYTES)
    yield source.read(start + done, Math.min(PIECE_BYTES, length - done));
}

function storedBytes(source: Source, start: number, { size, checksum }: Member): NpyBytes {
  const verify = (): void => {
    let actual = 0;
    for (const piece of pieces(source, start, size)) actual = crc32(piece, actual);
    if (actual !== checksum) throw new Damage("the array's checksum is wrong");
  };
  return { size, forwardOnly: false, verify, read: async (from, length) => source.read(start + from, length) };
}

/** The unpacked pieces of a member. The last comes only once the checksum is known to be right. */
async function* inflated(source: Source, start: number, member: Member): AsyncGenerator<Buffer> {
  const packed = Readable.from(pieces(source, start, member.storedBytes), { highWaterMark: 1 });
  let [size, checksum] = [0, 0];
  try {
    // A failure of either stream surfaces in the loop, so the callback has nothing to do.
    for await (const piece of pipeline(packed, createInflateRaw({ chunkSize: PIECE_BYTES }), () => {})) {
      [size, checksum] = [size + piece.length, crc32(piece, checksum)];
      if (size >= member.size && checksum !== member.checksum) throw new Error("its checksum is wrong");
      yield piece;
    }
  } catch (error) {
    throw new Damage(`the array cannot be unpacked (${messageOf(error)})`);
  }
}

function deflatedBytes(source: Source, start: number, member: Member): NpyBytes {
  let stream = inflated(source, start, member);
  let piece: Buffer = Buffer.alloc(0);
  let pieceStart = 0;
  const read = async (from: number, length: number): Promise<Buffer> => {
    if (from < pieceStart) [stream, piece, pieceStart] = [inflated(source, start, member), Buffer.alloc(0), 0];
    requireBlockSize(length);
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let done = 0; ; ) {
      if (from + done < pieceStart + piece.length) done += piece.copy(bytes, done, from + done - pieceStart);
      if (done === length) return bytes;
      const next = await stream.next();
      if (next.done) throw new Damage("the array ends early");
      [pieceStart, piece] = [pieceStart + piece.length, next.value];
    }
  };
  return { size: member.size, forwardOnly: true, read };
}

export function memberBytes(source: Source, member: Member): NpyBytes {
  const { method, headerStart, size } = member;
  if (method !== STORED && method !== DEFLATED) {
    throw new Unsupported(`it is compressed by zip method ${method}. Write it with numpy.savez_compressed.`);
  }
  const header = recordAt(source, headerStart, 30, "PK\x03\x04");
  header.at = 26;
  const start = headerStart + 30 + header.uint16() + header.uint16();
  if (start + member.storedBytes > source.size || size > member.storedBytes * (method === STORED ? 1 : HIGHEST_RATIO)) {
    throw new Damage(`the archive cannot hold the ${size} bytes that it claims`);
  }
  return (method === STORED ? storedBytes : deflatedBytes)(source, start, member);
}
