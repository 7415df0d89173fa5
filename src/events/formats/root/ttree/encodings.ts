import { numbersColumn } from "../../../build-columns.ts";
import type { FlatColumn } from "../../../columns.ts";
import { numbersOf } from "../../../rows.ts";
import { decodeNumbers, type NumberType, widthOf } from "../../stored-numbers.ts";
import { CODE } from "./streamers.ts";

/** How one number lies in a basket. */
export interface Encoding {
  name: string;
  width: number;
  decode(bytes: Uint8Array): FlatColumn;
}

/** Each type of number with its member codes, and its names in C++ and ROOT. A `long` is stored in eight bytes. */
const TYPES: [NumberType, number[], string][] = [
  ["bool", [18], "bool,Bool_t"],
  ["int8", [1, 10], "char,signed char,Char_t,int8_t"],
  ["uint8", [11], "unsigned char,UChar_t,uint8_t"],
  ["int16", [2], "short,Short_t,int16_t"],
  ["uint16", [12], "unsigned short,UShort_t,uint16_t"],
  ["int32", [3, 6], "int,Int_t,int32_t"],
  ["uint32", [13], "unsigned int,unsigned,UInt_t,uint32_t"],
  ["int64", [4, 16], "long,long long,Long_t,Long64_t,int64_t"],
  ["uint64", [14, 17], "unsigned long,unsigned long long,ULong_t,ULong64_t,uint64_t"],
  ["float32", [5], "float,Float_t,Double32_t"],
  ["float64", [8], "double,Double_t"],
];

const TYPE_OF_CODE = new Map(TYPES.flatMap(([type, codes]) => codes.map((code) => [code, type] as const)));

export const typeOfCode = (code: number): NumberType | undefined => TYPE_OF_CODE.get(code);

export const typeOfName = (name: string): NumberType | undefined =>
  TYPES.find(([, , names]) => names.split(",").includes(name))?.[0];

export const plainEncoding = (type: NumberType): Encoding => ({
  name: type,
  width: widthOf(type),
  decode: (bytes) => decodeNumbers(bytes, type, "big"),
});

/** An end of a range, in the spellings that ROOT accepts. */
function rangeEnd(text: string): number {
  if (!text.includes("pi")) return Number.parseFloat(text);
  const turns = /2\*?pi|twopi/.test(text) ? 2 : 1 / Number(/pi\/([24])/.exec(text)?.[1] ?? 1);
  return (text.includes("-") ? -turns : turns) * Math.PI;
}

/** A float's exponent in one byte, and then its sign and the top `bits` of its mantissa in two. */
function decodeTruncated(bytes: Uint8Array, bits: number): FlatColumn {
  const words = new Uint32Array(bytes.length / 3).map((_, index) => {
    const mantissa = (bytes[3 * index + 1] << 8) | bytes[3 * index + 2];
    const sign = (mantissa >> (bits + 1)) & 1;
    return (sign << 31) | (bytes[3 * index] << 23) | ((mantissa & (2 ** (bits + 1) - 1)) << (23 - bits));
  });
  return numbersColumn(new Float32Array(words.buffer));
}

/** Double32_t and Float16_t, whose comment may give `[min, max]` or `[min, max, bits]`. */
function packedEncoding(name: "Double32_t" | "Float16_t", comment: string): Encoding {
  const range = /\[([^[\],]*),([^[\],]*)(?:,([^[\],]*))?\]/.exec(comment.toLowerCase().replaceAll(" ", ""));
  const [min, max] = range ? [rangeEnd(range[1]), rangeEnd(range[2])] : [0, 0];
  const stated = Number(range?.[3]);
  const bits = stated >= 2 && stated <= 32 ? stated : 32;
  if (min < max) {
    const factor = Math.min(2 ** bits, 2 ** 32 - 1) / (max - min);
    const decode = (bytes: Uint8Array): FlatColumn => {
      const values = numbersOf(decodeNumbers(bytes, "uint32", "big")).map((steps) => steps / factor + min);
      return numbersColumn(name === "Float16_t" ? new Float32Array(values) : values);
    };
    return { name, width: 4, decode };
  }
  if (name === "Double32_t" && bits >= 15) return { ...plainEncoding("float32"), name };
  return { name, width: 3, decode: (bytes) => decodeTruncated(bytes, bits < 15 ? bits : 12) };
}

/** The encoding of a member with this code and comment, if it is a number. */
export function encodingOfCode(code: number, comment: string): Encoding | undefined {
  if (code === CODE.double32) return packedEncoding("Double32_t", comment);
  if (code === CODE.float16) return packedEncoding("Float16_t", comment);
  const type = typeOfCode(code);
  return type && plainEncoding(type);
}
