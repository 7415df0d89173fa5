import { Readable } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import yauzl from "yauzl";
import { messageOf } from "../../../runtime/errors.ts";
import { type BinaryFile, requireBlockSize } from "../binary-file.ts";
import { Damage, Unsupported } from "../damage.ts";
import { unpackedPieces } from "../unpack.ts";
import type { NpyBytes } from "./npy.ts";

// yauzl reads the index. Its streams neither check checksums nor give ranges of an array, so zlib is used for those.

export interface ZipMember {
  name: string;
  method: number;
  checksum: number;
  size: number;
  start: number;
  storedBytes: number;
}

const [STORED, DEFLATED] = [0, 8];
const PIECE_BYTES = 2 ** 18;
/** The most that deflate can shrink its input by. */
const HIGHEST_RATIO = 1032;

export async function readMembers({ path }: BinaryFile): Promise<ZipMember[]> {
  const members: ZipMember[] = [];
  try {
    const archive = await yauzl.openPromise(path, { decodeStrings: false });
    for await (const entry of archive.eachEntry()) {
      const { fileDataStart: start } = await archive.readLocalFileHeaderPromise(entry, { minimal: true });
      const { compressionMethod: method, crc32: checksum, uncompressedSize: size, compressedSize: storedBytes } = entry;
      members.push({ name: entry.fileNameRaw.toString(), method, checksum, size, start, storedBytes });
    }
  } catch (error) {
    throw new Damage(`the archive cannot be opened (${messageOf(error)})`);
  }
  return members;
}

function* pieces(source: BinaryFile, start: number, length: number): Generator<Buffer> {
  for (let done = 0; done < length; done += PIECE_BYTES)
    yield source.read(start + done, Math.min(PIECE_BYTES, length - done));
}

function storedBytes(source: BinaryFile, { start, size, checksum }: ZipMember): NpyBytes {
  const verify = (): void => {
    let actual = 0;
    for (const piece of pieces(source, start, size)) actual = crc32(piece, actual);
    if (actual !== checksum) throw new Damage("the array's checksum is wrong");
  };
  return { size, forwardOnly: false, verify, read: async (from, length) => source.read(start + from, length) };
}

/** The unpacked pieces of a member. The last comes only once the checksum is known to be right. */
async function* inflated(source: BinaryFile, member: ZipMember): AsyncGenerator<Buffer> {
  const packed = Readable.from(pieces(source, member.start, member.storedBytes), { highWaterMark: 1 });
  let [size, checksum] = [0, 0];
  try {
    for await (const piece of unpackedPieces(packed, createInflateRaw({ chunkSize: PIECE_BYTES }))) {
      [size, checksum] = [size + piece.length, crc32(piece, checksum)];
      if (size >= member.size && checksum !== member.checksum) throw new Error("its checksum is wrong");
      yield piece;
    }
  } catch (error) {
    throw new Damage(`the array cannot be unpacked (${messageOf(error)})`);
  }
}

function deflatedBytes(source: BinaryFile, member: ZipMember): NpyBytes {
  let stream = inflated(source, member);
  let piece: Buffer = Buffer.alloc(0);
  let pieceStart = 0;
  const read = async (from: number, length: number): Promise<Buffer> => {
    if (from < pieceStart) [stream, piece, pieceStart] = [inflated(source, member), Buffer.alloc(0), 0];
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

export function memberBytes(source: BinaryFile, member: ZipMember): NpyBytes {
  const { method, size } = member;
  if (method !== STORED && method !== DEFLATED) {
    throw new Unsupported(`it is compressed by zip method ${method}. Write it with numpy.savez_compressed.`);
  }
  if (size > member.storedBytes * HIGHEST_RATIO)
    throw new Damage(`the archive cannot hold the ${size} bytes it claims`);
  return (method === STORED ? storedBytes : deflatedBytes)(source, member);
}
