import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, type ZlibOptions } from "node:zlib";

/** Options for unpacking a block in one piece, which cannot grow past the size that its header states. */
export const sized = (size: number): Pick<ZlibOptions, "chunkSize" | "maxOutputLength"> => ({
  chunkSize: Math.max(constants.Z_MIN_CHUNK, size + 1),
  maxOutputLength: size + 1,
});

/** A failure of either stream surfaces in the loop over the pieces, so the callback has nothing to do. */
export const unpackedPieces = (packed: Readable, unpacker: Transform): AsyncIterable<Buffer> =>
  pipeline(packed, unpacker, () => {});

/** Unpacks a block, which cannot grow past the size that its header states. A damaged block gives no bytes. */
export async function loadZstd(): Promise<(packed: Uint8Array, size: number) => Uint8Array> {
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  await decoder.init();
  return (packed, size) => decoder.decode(packed, size + 1);
}
