import { numbersColumn } from "../../../build-columns.ts";
import type { FlatColumn } from "../../../columns.ts";
import { numbersOf } from "../../../rows.ts";
import type { BinaryFile } from "../../binary-file.ts";
import { decodeNumbers, type NumberType, widthOf } from "../../stored-numbers.ts";
import { unpack } from "../compression.ts";
import { CHECKSUM_BYTES, verified } from "./envelopes.ts";
import type { Page, StoredColumn } from "./metadata.ts";

const [BIT, TRUNCATED, QUANTISED] = [0x00, 0x1c, 0x1d];
const [FIRST_SPLIT, FIRST_SPLIT_INDEX] = [0x11, 0x1a];
const WIDE_TYPES: NumberType[] = [
  "int16",
  "uint16",
  "int32",
  "uint32",
  "int64",
  "uint64",
  "float16",
  "float32",
  "float64",
];
const INDEX_TYPES: NumberType[] = ["uint32", "uint64"];

/** What the elements are, by the column's type. The gaps are the types packed in bits, and the variants' switch. */
const ELEMENT_TYPES: (NumberType | undefined)[] = [
  undefined,
  "uint8",
  "uint8",
  "int8",
  "uint8",
  ...WIDE_TYPES,
  ...INDEX_TYPES,
  undefined,
  ...WIDE_TYPES,
  ...INDEX_TYPES,
];

export const isReadable = ({ type, bits }: StoredColumn): boolean => {
  const elementType = ELEMENT_TYPES[type];
  return elementType
    ? bits === 8 * widthOf(elementType)
    : [BIT, TRUNCATED, QUANTISED].includes(type) && bits >= 1 && bits <= 32;
};

/** A split page holds the first bytes of all its elements, then all the second bytes, and so on. */
function unsplit(bytes: Uint8Array, width: number): Uint8Array {
  const count = bytes.length / width;
  if (width === 2) {
    return new Uint8Array(new Uint16Array(count).map((_, index) => bytes[index] | (bytes[count + index] << 8)).buffer);
  }
  const words = new Int32Array(bytes.length / 4);
  const step = width / 4;
  for (let word = 0; word < step; word++) {
    for (let from = 4 * word * count, to = word; to < words.length; from++, to += step) {
      words[to] =
        bytes[from] | (bytes[from + count] << 8) | (bytes[from + 2 * count] << 16) | (bytes[from + 3 * count] << 24);
    }
  }
  return new Uint8Array(words.buffer);
}

/** Turns 2x back into x and -(2x + 1) into a negative x, in place, for little-endian integers of any width. */
function unzigzag(bytes: Uint8Array, width: number): void {
  for (let start = 0; start < bytes.length; start += width) {
    const flip = -(bytes[start] & 1);
    const last = start + width - 1;
    for (let at = start; at < last; at++) bytes[at] = ((bytes[at] >> 1) | (bytes[at + 1] << 7)) ^ flip;
    bytes[last] = (bytes[last] >> 1) ^ flip;
  }
}

/** Integers of `bits` bits each, packed from the lowest bit up. */
function unpackBits(bytes: Uint8Array, count: number, bits: number): Uint32Array {
  const values = new Uint32Array(count);
  for (let index = 0, at = 0; index < count; index++) {
    for (let done = 0; done < bits; ) {
      const taken = Math.min(8 - (at % 8), bits - done);
      values[index] |= ((bytes[Math.floor(at / 8)] >> (at % 8)) & ((1 << taken) - 1)) << done;
      done += taken;
      at += taken;
    }
  }
  return values;
}

function decodePacked(bytes: Uint8Array, count: number, { type, bits, range: [min, max] }: StoredColumn): FlatColumn {
  const packed = unpackBits(bytes, count, bits);
  if (type === TRUNCATED) return numbersColumn(new Float32Array(packed.map((top) => top << (32 - bits)).buffer));
  const values = new Float64Array(packed);
  return numbersColumn(type === BIT ? values : values.map((steps) => min + (steps * (max - min)) / (2 ** bits - 1)));
}

function decodePage(stored: Uint8Array, count: number, column: StoredColumn): FlatColumn {
  const type = ELEMENT_TYPES[column.type];
  if (!type) return decodePacked(stored, count, column);
  if (column.type < FIRST_SPLIT) return decodeNumbers(stored, type, "little");
  const bytes = unsplit(stored, widthOf(type));
  if (type.startsWith("int")) unzigzag(bytes, widthOf(type));
  const decoded = decodeNumbers(bytes, type, "little");
  if (column.type < FIRST_SPLIT_INDEX) return decoded;
  // A split index holds the differences between its values.
  const values = numbersOf(decoded);
  for (let index = 1; index < count; index++) values[index] += values[index - 1];
  return numbersColumn(values);
}

export async function readPage(source: BinaryFile, page: Page, column: StoredColumn): Promise<FlatColumn> {
  const { start, storedBytes, elements, hasChecksum } = page;
  const read = source.read(start, storedBytes + (hasChecksum ? CHECKSUM_BYTES : 0));
  const stored = hasChecksum ? await verified(read, `the page at byte ${start}`) : read;
  return decodePage(await unpack(stored, Math.ceil((elements * column.bits) / 8)), elements, column);
}
