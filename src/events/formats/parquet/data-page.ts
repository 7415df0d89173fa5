import { deltaBinaryUnpack, deltaByteArray, deltaLengthByteArray } from "hyparquet/src/delta.js";
import { byteStreamSplit } from "hyparquet/src/encoding.js";
import { readPlain } from "hyparquet/src/plain.js";
import type { DataPageHeaderV2, PageHeader } from "hyparquet/src/types.js";
import { numbersColumn } from "../../build-columns.ts";
import type { FlatColumn } from "../../columns.ts";
import { rowCount, takeFlat } from "../../rows.ts";
import { Damage, Unsupported } from "../damage.ts";
import { columnOf, type LeafColumn } from "./leaves.ts";
import { decodeRuns, isOneRun, readerOf } from "./runs.ts";

export interface DataPage {
  /** Values, nulls and empty lists. */
  entries: number;
  /** Both kinds of level are empty for a flat column without nulls. */
  repetitionLevels: Int32Array;
  definitionLevels: Int32Array;
  /** Those that are not null. */
  values: FlatColumn;
}

/** What the pages of one chunk share. */
export interface Decoder {
  leaf: LeafColumn;
  unpack(bytes: Uint8Array, size: number): Uint8Array;
  dictionary(): FlatColumn;
}

type Sections = [repetition: Uint8Array, definition: Uint8Array, values: Uint8Array];

/** The bytes that follow their own length, and the rest. */
function prefixed(bytes: Uint8Array, isPresent: boolean): [Uint8Array, Uint8Array] {
  const end = isPresent ? 4 + readerOf(bytes).view.getUint32(0, true) : 0;
  return [bytes.subarray(4, end), bytes.subarray(end)];
}

function sectionsOfVersion1(body: Uint8Array, size: number, { leaf, unpack }: Decoder): Sections {
  const [repetition, rest] = prefixed(unpack(body, size), leaf.info.list);
  return [repetition, ...prefixed(rest, leaf.valueLevel > 0)];
}

function sectionsOfVersion2(body: Uint8Array, size: number, header: DataPageHeaderV2, { unpack }: Decoder): Sections {
  const middle = header.repetition_levels_byte_length;
  const end = middle + header.definition_levels_byte_length;
  const values = header.is_compressed && size > end ? unpack(body.subarray(end), size - end) : body.subarray(end);
  return [body.subarray(0, middle), body.subarray(middle, end), values];
}

function lookUp(dictionary: FlatColumn, places: Int32Array): FlatColumn {
  const size = rowCount(dictionary);
  for (let entry = 0; entry < places.length; entry++) {
    if (places[entry] >= size) throw new Damage("a value lies outside its dictionary");
  }
  return takeFlat(dictionary, places);
}

export function plainValues(bytes: Uint8Array, count: number, leaf: LeafColumn): FlatColumn {
  if (!(count <= 8 * bytes.length)) throw new Damage("a page ends before its values do");
  return columnOf(readPlain(readerOf(bytes), leaf.type, count, leaf.element.type_length), leaf);
}

function valuesOf(bytes: Uint8Array, encoding: string, count: number, { leaf, dictionary }: Decoder): FlatColumn {
  if (encoding === "PLAIN" || count === 0) return plainValues(bytes, count, leaf);
  if (encoding.endsWith("DICTIONARY")) return lookUp(dictionary(), decodeRuns(bytes.subarray(1), bytes[0], count));
  if (encoding === "RLE") return numbersColumn(new Float64Array(decodeRuns(prefixed(bytes, true)[0], 1, count)));
  const reader = readerOf(bytes);
  if (encoding === "BYTE_STREAM_SPLIT") {
    return columnOf(byteStreamSplit(reader, count, leaf.type, leaf.element.type_length), leaf);
  }
  if (encoding === "DELTA_BINARY_PACKED") {
    const integers = leaf.type === "INT32" ? new Int32Array(count) : new BigInt64Array(count);
    deltaBinaryUnpack(reader, count, integers);
    return columnOf(integers, leaf);
  }
  if (!encoding.startsWith("DELTA")) throw new Unsupported(`its encoding is ${encoding}. Write it with the default.`);
  const strings = new Array<Uint8Array>(count);
  (encoding === "DELTA_BYTE_ARRAY" ? deltaByteArray : deltaLengthByteArray)(reader, count, strings);
  return columnOf(strings, leaf);
}

const levelsOf = (bytes: Uint8Array, highest: number, entries: number): Int32Array =>
  decodeRuns(bytes, 32 - Math.clz32(highest), highest > 0 ? entries : 0);

function countOf(levels: Int32Array, level: number): number {
  let count = 0;
  for (let entry = 0; entry < levels.length; entry++) if (levels[entry] === level) count++;
  return count;
}

export function decodePage(header: PageHeader, body: Uint8Array, decoder: Decoder): DataPage {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  const { num_values: entries, encoding = "unknown" } = (first ?? second) as DataPageHeaderV2;
  const { info, valueLevel } = decoder.leaf;
  if (valueLevel > 0 && first?.definition_level_encoding === "BIT_PACKED") {
    throw new Unsupported("its levels are packed as by the first versions of Parquet. Write it again.");
  }
  const [repetition, definition, values] = second
    ? sectionsOfVersion2(body, size, second, decoder)
    : sectionsOfVersion1(body, size, decoder);
  const isFull = valueLevel === 0 || (!info.list && isOneRun(definition, valueLevel, entries));
  const definitionLevels = isFull ? new Int32Array() : levelsOf(definition, valueLevel, entries);
  return {
    entries,
    repetitionLevels: levelsOf(repetition, Number(info.list), entries),
    definitionLevels,
    values: valuesOf(values, encoding, isFull ? entries : countOf(definitionLevels, valueLevel), decoder),
  };
}
