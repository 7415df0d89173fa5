import { brotliDecompressSync, crc32, gunzipSync } from "node:zlib";
import type { ColumnMetaData, CompressionCodec, Compressors } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import type { PageHeader } from "hyparquet/src/types.js";
import { LIMITS } from "../../../runtime/limits.ts";
import type { FlatColumn } from "../../columns.ts";
import { type BinaryFile, requireBlockSize } from "../binary-file.ts";
import { Damage, Unsupported } from "../damage.ts";
import { loadZstd, sized } from "../unpack.ts";
import { type DataPage, type Decoder, decodePage, plainValues } from "./data-page.ts";
import type { LeafColumn } from "./leaves.ts";
import { readerOf } from "./runs.ts";

/** One column of one row group. */
export interface ColumnChunk {
  source: BinaryFile;
  leaf: LeafColumn;
  metadata: ColumnMetaData;
  compressors: Compressors;
}

interface StoredPage {
  header: PageHeader;
  /** Where its body starts in the file. */
  start: number;
}

/** Statistics can make a header long. */
const HEADER_BYTES = [2 ** 10, 2 ** 16, 2 ** 24];

function pageAt(source: BinaryFile, start: number): StoredPage {
  for (const length of HEADER_BYTES) {
    const reader = readerOf(source.readUpTo(start, length));
    try {
      const header = parquetHeader(reader);
      if (header.compressed_page_size >= 0) return { header, start: start + reader.offset };
    } catch {
      // The header may run on past the bytes that were read.
    }
  }
  throw new Damage(`no page starts at byte ${start}`);
}

function bodyOf(source: BinaryFile, { header, start }: StoredPage): Uint8Array {
  requireBlockSize(header.uncompressed_page_size);
  const bytes = source.read(start, header.compressed_page_size);
  if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0) throw new Damage("a page's checksum is wrong");
  return bytes;
}

/** The dictionary is the chunk's first page, and is decoded only if a page that is read refers to it. */
function decoderOf({ source, leaf, metadata, compressors }: ColumnChunk, start: number): Decoder {
  const unpack: Decoder["unpack"] = (bytes, size) => decompressPage(bytes, size, metadata.codec, compressors);
  let dictionary: FlatColumn | undefined;
  const readDictionary = (): FlatColumn => {
    const page = pageAt(source, start);
    const { dictionary_page_header: own, uncompressed_page_size: size } = page.header;
    if (!own) throw new Damage("a page refers to a dictionary that is not there");
    return plainValues(unpack(bodyOf(source, page), size), own.num_values, leaf);
  };
  return { leaf, unpack, dictionary: () => (dictionary ??= readDictionary()) };
}

/** A chunk's data pages. Only their headers are read until they are decoded. */
export function* pagesOf(chunk: ColumnChunk): Generator<{ entries: number; decode(): DataPage }> {
  const { source, metadata } = chunk;
  let next = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
  const decoder = decoderOf(chunk, next);
  for (let left = Number(metadata.num_values); left > 0; ) {
    const page = pageAt(source, next);
    const { header } = page;
    next = page.start + header.compressed_page_size;
    if (header.type === "DICTIONARY_PAGE" || header.type === "INDEX_PAGE") continue;
    const entries = (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? -1;
    if (!(entries >= 0 && entries <= Math.min(left, LIMITS.events))) throw new Damage("a page has a wrong count");
    left -= entries;
    if (entries > 0) yield { entries, decode: () => decodePage(header, bodyOf(source, page), decoder) };
  }
}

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
  if (codec === "ZSTD") return { ZSTD: await loadZstd() };
  if (codec === "LZ4") return { LZ4: (await import("../lz4.ts")).decompressLz4 };
  if (codec === "LZ4_RAW") return { LZ4_RAW: (await import("../lz4.ts")).decompressLz4Raw };
  throw new Unsupported(`it is compressed with ${codec ?? "an unknown codec"}. Write it again with snappy or zstd.`);
}
