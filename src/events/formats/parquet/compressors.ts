import { brotliDecompressSync, gunzipSync } from "node:zlib";
import type { CompressionCodec, Compressors } from "hyparquet";
import { Unsupported } from "../damage.ts";
import { sized } from "../zlib.ts";

let snappy: Promise<Compressors> | undefined;

/** What hyparquet needs to unpack one codec. Node's own are the quickest, and the others are loaded when met. */
export async function compressorsFor(codec: CompressionCodec): Promise<Compressors> {
  if (codec === "UNCOMPRESSED") return {};
  if (codec === "GZIP") return { GZIP: (packed, size) => gunzipSync(packed, sized(size)) };
  if (codec === "BROTLI") return { BROTLI: (packed, size) => brotliDecompressSync(packed, sized(size)) };
  if (codec === "SNAPPY") {
    snappy ??= import("hysnappy").then(({ snappyUncompressor }) => ({ SNAPPY: snappyUncompressor() }));
    return snappy;
  }
  if (codec === "ZSTD") return { ZSTD: await (await import("../zstd.ts")).loadZstd() };
  if (codec === "LZ4") return { LZ4: (await import("../lz4.ts")).decompressLz4 };
  if (codec === "LZ4_RAW") return { LZ4_RAW: (await import("../lz4.ts")).decompressLz4Raw };
  throw new Unsupported(`it is compressed with ${codec ?? "an unknown codec"}. Write it again with snappy or zstd.`);
}
