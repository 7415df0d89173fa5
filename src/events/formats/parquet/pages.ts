import { crc32 } from "node:zlib";
import type { ColumnMetaData, Compressors, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage, readDataPage, readDataPageV2 } from "hyparquet/src/datapage.js";
import { readPlain } from "hyparquet/src/plain.js";
import type { ColumnDecoder, DataPage } from "hyparquet/src/types.js";
import { LIMITS } from "../../../runtime/limits.ts";
import type { FlatColumn } from "../../columns.ts";
import { rowCount, takeFlat } from "../../rows.ts";
import { Damage, Unsupported } from "../damage.ts";
import { requireBlockSize, type Source } from "../source.ts";
import { columnOf, type Leaf } from "./leaves.ts";

/** One column of one row group. */
export interface Chunk {
  source: Source;
  leaf: Leaf;
  metadata: ColumnMetaData;
  compressors: Compressors;
}

export interface DecodedPage extends Omit<DataPage, "dataPage"> {
  /** Those that are not null. */
  values: FlatColumn;
}

export interface Page {
  /** Values, nulls and empty lists. */
  entries: number;
  decode(): DecodedPage;
}

/** Statistics can make a header long. */
const HEADER_BYTES = [2 ** 10, 2 ** 16, 2 ** 24];
/** hyparquet unpacks indices of up to 24 bits. */
const LARGEST_DICTIONARY = 2 ** 24;

const readerOf = (bytes: Uint8Array): { view: DataView; offset: number } => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

function headerAt(source: Source, start: number): { header: PageHeader; body: number } {
  for (const length of HEADER_BYTES) {
    const reader = readerOf(source.readUpTo(start, length));
    try {
      const header = parquetHeader(reader);
      if (reader.offset < length && header.compressed_page_size >= 0) return { header, body: start + reader.offset };
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  throw new Damage(`no page starts at byte ${start}`);
}

function bodyOf(source: Source, header: PageHeader, start: number): Uint8Array {
  requireBlockSize(header.uncompressed_page_size);
  const bytes = source.read(start, header.compressed_page_size);
  if (header.crc !== undefined && crc32(bytes) !== header.crc >>> 0) throw new Damage("a page's checksum is wrong");
  return bytes;
}

function dictionaryOf({ source, leaf, metadata, compressors }: Chunk, header: PageHeader, start: number): FlatColumn {
  const count = header.dictionary_page_header?.num_values ?? 0;
  if (count > LARGEST_DICTIONARY) throw new Unsupported("its dictionary is too large. Write smaller row groups.");
  const bytes = decompressPage(
    bodyOf(source, header, start),
    header.uncompressed_page_size,
    metadata.codec,
    compressors,
  );
  return columnOf(readPlain(readerOf(bytes), metadata.type, count, leaf.element.type_length), leaf);
}

function dataOf(
  { source, leaf, metadata: { type, codec }, compressors }: Chunk,
  header: PageHeader,
  start: number,
): DataPage {
  const bytes = bodyOf(source, header, start);
  const decoder = { type, codec, compressors, element: leaf.element, schemaPath: leaf.schemaPath } as ColumnDecoder;
  if (!header.data_page_header) return readDataPageV2(bytes, header, decoder);
  const unpacked = decompressPage(bytes, header.uncompressed_page_size, codec, compressors);
  return readDataPage(unpacked, header.data_page_header, decoder);
}

function lookUp(dictionary: FlatColumn | undefined, indices: ArrayLike<number>): FlatColumn {
  if (!dictionary) throw new Damage("a page refers to a dictionary that is not there");
  const places = new Int32Array(indices);
  const size = rowCount(dictionary);
  for (let entry = 0; entry < places.length; entry++) {
    if (places[entry] >>> 0 >= size) throw new Damage("a value lies outside its dictionary");
  }
  return takeFlat(dictionary, places);
}

/** A chunk's data pages. Only their headers are read until they are decoded. */
export function* pagesOf(chunk: Chunk): Generator<Page> {
  const { source, leaf, metadata } = chunk;
  let next = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
  let readDictionary: (() => FlatColumn) | undefined;
  let dictionary: FlatColumn | undefined;
  for (let left = Number(metadata.num_values); left > 0; ) {
    const { header, body } = headerAt(source, next);
    next = body + header.compressed_page_size;
    if (header.type === "DICTIONARY_PAGE") readDictionary = () => dictionaryOf(chunk, header, body);
    if (header.type === "DICTIONARY_PAGE" || header.type === "INDEX_PAGE") continue;
    const { num_values: entries = -1, encoding = "" } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (!(entries >= 0 && entries <= Math.min(left, LIMITS.events))) throw new Damage("a page has a wrong count");
    left -= entries;
    const decode = (): DecodedPage => {
      const { dataPage, ...levels } = dataOf(chunk, header, body);
      if (!encoding.endsWith("DICTIONARY")) return { ...levels, values: columnOf(dataPage, leaf) };
      dictionary ??= readDictionary?.();
      return { ...levels, values: lookUp(dictionary, dataPage as number[]) };
    };
    if (entries > 0) yield { entries, decode };
  }
}
