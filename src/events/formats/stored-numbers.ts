import { integersColumn, numbersColumn } from "../build-columns.ts";
import type { FlatColumn } from "../columns.ts";
import type { ByteOrder } from "./cursor.ts";

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type NumberType = keyof typeof ARRAYS;

export const isNumberType = (name: string): name is NumberType => Object.hasOwn(ARRAYS, name);

export const widthOf = (type: NumberType): number => ARRAYS[type].BYTES_PER_ELEMENT;

/** IEEE 754 binary16. */
function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** Numbers that lie side by side. The column may take over the bytes, so the caller must not use them again. */
export function decodeNumbers(bytes: Uint8Array, type: NumberType, order: ByteOrder): FlatColumn {
  const width = widthOf(type);
  const { buffer, byteOffset, length } = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  if (order === "big" && width > 1) Buffer.from(buffer, byteOffset, length)[`swap${(8 * width) as 16 | 32 | 64}`]();
  const values = new ARRAYS[type](buffer as ArrayBuffer, byteOffset, length / width);
  if (values instanceof BigInt64Array || values instanceof BigUint64Array) return integersColumn(values);
  if (values instanceof Float32Array || values instanceof Float64Array) return numbersColumn(values);
  const numbers = new Float64Array(values);
  // C++ and numpy take any byte but zero for true.
  if (type === "bool") for (let row = 0; row < numbers.length; row++) if (numbers[row] > 1) numbers[row] = 1;
  return numbersColumn(type === "float16" ? numbers.map(halfFloat) : numbers);
}

/** Where one field lies in each of a run of records, in bytes. */
export interface Stride {
  offset: number;
  width: number;
  stride: number;
}

/** One field of each record, side by side. A field that fills its record is not copied. */
export function gatherField(records: Uint8Array, { offset, width, stride }: Stride): Uint8Array {
  if (width === stride) return records;
  const count = records.length / stride;
  const gathered = new Uint8Array(count * width);
  if (width % 4 === 0) {
    const source = new DataView(records.buffer, records.byteOffset, records.length);
    const words = new Int32Array(gathered.buffer);
    for (let word = 0; word < width / 4; word++) {
      for (let from = offset + 4 * word, to = word; to < words.length; from += stride, to += width / 4) {
        words[to] = source.getInt32(from, true);
      }
    }
    return gathered;
  }
  for (let record = 0, to = 0; record < count; record++) {
    for (let byte = 0; byte < width; byte++) gathered[to++] = records[record * stride + offset + byte];
  }
  return gathered;
}
