import { closeSync, createReadStream, openSync, readFileSync, readSync, statSync } from "node:fs";
import { createGunzip } from "node:zlib";
import { messageOf } from "../../runtime/errors.ts";
import { damagedFile } from "./damage.ts";
import { unpackedPieces } from "./unpack.ts";

const CHUNK_BYTES = 2 ** 20;

/** The contents decide, since a browser may unpack a download and keep its name. */
export function isGzipped(path: string): boolean {
  const magic = Buffer.alloc(2);
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, magic, 0, 2, 0);
  } finally {
    closeSync(descriptor);
  }
  return magic.readUInt16BE() === 0x1f8b;
}

/** The bytes of a file from `start` on. A gzipped file is unpacked, and `start` then counts unpacked bytes. */
export async function* byteChunks(path: string, start = 0): AsyncGenerator<Buffer> {
  if (!isGzipped(path)) {
    if (statSync(path).size > CHUNK_BYTES) return yield* createReadStream(path, { start, highWaterMark: CHUNK_BYTES });
    // A stream and its buffers cost far more than a small file does, and a sample may have thousands.
    const bytes = readFileSync(path).subarray(start);
    if (bytes.length > 0) yield bytes;
    return;
  }
  const packed = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let seen = 0;
  try {
    for await (const chunk of unpackedPieces(packed, createGunzip({ chunkSize: CHUNK_BYTES }))) {
      if (seen + chunk.length > start) yield chunk.subarray(Math.max(0, start - seen));
      seen += chunk.length;
    }
  } catch (error) {
    throw damagedFile(path, `byte ${seen} of its unpacked contents`, `gzip reports "${messageOf(error)}"`);
  }
}
