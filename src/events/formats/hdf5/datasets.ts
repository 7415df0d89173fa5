import type { Filter, Metadata } from "h5wasm";
import { offsetsOf, textColumn } from "../../build-columns.ts";
import type { Column, FlatColumn } from "../../columns.ts";
import type { StoredArray } from "../arrays/table.ts";
import {
  arrayType,
  type ElementType,
  numberType,
  paddedTextType,
  recordType,
  simpleType,
  unsupportedType,
} from "../arrays/value-types.ts";
import { isNumberType } from "../stored-numbers.ts";
import { type Hdf5File, innerTypes, type Library } from "./library.ts";

/** H5T_class_t. */
const CLASSES = "integer float time string bitfield opaque compound reference enum vlen array".split(" ");
const SPACE_PADDED = 2;

/** The filters built into the library, and those in dist/hdf5/filters: bzip2, LZF, Blosc, LZ4, zstd and Blosc2. */
const FILTERS = [1, 2, 3, 4, 5, 6, 307, 32000, 32001, 32004, 32015, 32026];

const wordsOf = (bytes: Uint8Array): Uint32Array => new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** A string of varying length is a pointer. */
const pointedText = (library: Library, width: number): ElementType =>
  simpleType(width, { type: "text", stored: "string" }, (bytes) =>
    textColumn(Array.from(wordsOf(bytes), (pointer) => library.UTF8ToString(pointer))),
  );

/** A list of varying length is a length and a pointer. */
function pointedLists(library: Library, width: number, item: ElementType): ElementType {
  const itemBytes = (words: Uint32Array, offsets: Uint32Array): Uint8Array => {
    const joined = new Uint8Array(offsets[offsets.length - 1] * item.width);
    for (let row = 0; 2 * row < words.length; row++) {
      const pointer = words[2 * row + 1];
      joined.set(library.HEAPU8.subarray(pointer, pointer + words[2 * row] * item.width), offsets[row] * item.width);
    }
    return joined;
  };
  if (item.columns.some(({ info }) => info.list)) return unsupportedType(width, "lists of lists");
  const columns = item.columns.map(({ info, decode }) => ({
    info: { ...info, list: true },
    decode(bytes: Uint8Array): Column {
      const offsets = offsetsOf(wordsOf(bytes).filter((_, word) => word % 2 === 0));
      return { kind: "lists", offsets, items: decode(itemBytes(wordsOf(bytes), offsets)) as FlatColumn };
    },
  }));
  return { width, columns };
}

function scalarType({ type, size, signed, littleEndian, enum_type: choices }: Metadata, swapped: boolean): ElementType {
  const kind = CLASSES[type];
  // h5py stores truth values as an enum, and PyTables as a bit field.
  if (size === 1 && (kind === "bitfield" || choices?.members.TRUE === 1)) return numberType("bool", "little");
  const name = `${kind === "float" ? kind : signed ? "int" : "uint"}${8 * size}`;
  if (!["integer", "float", "enum"].includes(kind) || !isNumberType(name))
    return unsupportedType(size, `${kind} values of ${size} bytes`);
  return numberType(name, littleEndian || swapped ? "little" : "big");
}

/** The library makes values little-endian as it reads them, unless a record mixes the two orders. */
function isSwapped(metadata: Metadata): boolean {
  const inner = innerTypes(metadata);
  return inner.length > 0 ? inner.every(isSwapped) : !metadata.littleEndian;
}

function typeOf(library: Library, metadata: Metadata, swapped: boolean): ElementType {
  const inner = (type: Metadata): ElementType => typeOf(library, type, swapped);
  const { size, compound_type: compound, array_type: array, vlen_type: item } = metadata;
  if (compound) {
    return recordType(
      size,
      compound.members.map((member) => ({ name: member.name, offset: member.offset, type: inner(member) })),
    );
  }
  if (array) return arrayType(inner(array), array.shape ?? []);
  if (item) return pointedLists(library, size, inner(item));
  if (CLASSES[metadata.type] !== "string") return scalarType(metadata, swapped);
  if (metadata.vlen) return pointedText(library, size);
  return paddedTextType(size, metadata.strpad === SPACE_PADDED ? (bytes) => bytes.toString().trimEnd() : undefined);
}

export interface DatasetArray extends StoredArray {
  metadata: Metadata;
  /** The type of the dataset or of one of its members. */
  typeOf(part: Metadata): ElementType;
}

/** A stand-in for a type, if none of the dataset can be read. */
function refusalOf(size: number, { virtual_sources: sources }: Metadata, filters: Filter[]): ElementType | undefined {
  // The library would fill in zeros for a source that is missing.
  if (sources) return unsupportedType(size, "a virtual dataset", "list its source files in the sample instead");
  const filter = filters.find(({ id }) => !FILTERS.includes(id));
  const name = `data compressed with filter ${filter?.id} (${filter?.name})`;
  return filter && unsupportedType(size, name, "write it again with gzip, lzf or blosc, as h5repack -f GZIP=4 does");
}

export function arrayOf(file: Hdf5File, path: string): DatasetArray {
  const { metadata, filters } = file.describe(path);
  const partType = (part: Metadata): ElementType =>
    refusalOf(part.size, metadata, filters) ?? typeOf(file.library, part, isSwapped(metadata));
  return {
    path,
    shape: metadata.shape ?? [],
    type: partType(metadata),
    chunkRows: metadata.chunks?.[0],
    metadata,
    typeOf: partType,
    read: (range) => file.readRows(path, metadata, range),
  };
}
