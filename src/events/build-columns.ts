import type { FlatColumn } from "./columns.ts";

const LARGEST_EXACT = BigInt(Number.MAX_SAFE_INTEGER);

export const fitsDouble = (integer: bigint): boolean => integer <= LARGEST_EXACT && integer >= -LARGEST_EXACT;

export const numbersColumn = (values: Float32Array | Float64Array): FlatColumn => ({ kind: "numbers", values });

/** 64-bit integers as numbers where doubles hold them all exactly, and else as they are. */
export function integersColumn(values: BigInt64Array | BigUint64Array): FlatColumn {
  const numbers = new Float64Array(values.length);
  const signed = values instanceof BigInt64Array;
  const halves = new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);
  for (let row = 0; row < values.length; row++) {
    const high = halves[2 * row + 1];
    numbers[row] = (signed ? high | 0 : high) * 2 ** 32 + halves[2 * row];
    if (Math.abs(numbers[row]) > Number.MAX_SAFE_INTEGER) return { kind: "integers", values };
  }
  return numbersColumn(numbers);
}

/** Integers, with undefined for a missing one. They are rounded only if 64 bits cannot hold them. */
function exactColumn(integers: (bigint | undefined)[]): FlatColumn {
  const filled = integers.map((integer) => integer ?? 0n);
  const values = filled.some((integer) => integer < 0n) ? BigInt64Array.from(filled) : BigUint64Array.from(filled);
  if (filled.every(fitsDouble) || filled.some((integer, row) => integer !== values[row])) {
    return numbersColumn(Float64Array.from(integers, Number));
  }
  return { kind: "integers", values, missing: Uint8Array.from(integers, (integer) => Number(integer === undefined)) };
}

/** Doubles, with the exact values of some rows. They stay doubles if any is a fraction. */
export function withExactRows(rounded: Float64Array, exactAt: (row: number) => bigint | undefined): FlatColumn {
  const exact = Array.from(
    rounded,
    (value, row) => exactAt(row) ?? (Number.isInteger(value) ? BigInt(value) : undefined),
  );
  const allWhole = exact.every((integer, row) => integer !== undefined || Number.isNaN(rounded[row]));
  return allWhole ? exactColumn(exact) : numbersColumn(rounded.map((value, row) => Number(exact[row] ?? value)));
}

/** Null and undefined are missing values. */
export function textColumn(texts: ArrayLike<string | null | undefined>): FlatColumn & { kind: "text" } {
  const codeOf = new Map<string, number>();
  const codes = new Int32Array(texts.length).fill(-1);
  for (let row = 0; row < texts.length; row++) {
    const text = texts[row];
    if (text === null || text === undefined) continue;
    if (!codeOf.has(text)) codeOf.set(text, codeOf.size);
    codes[row] = codeOf.get(text) as number;
  }
  return { kind: "text", codes, labels: [...codeOf.keys()] };
}

/** The offsets of lists with these lengths. */
export function offsetsOf(lengths: ArrayLike<number>): Uint32Array {
  const offsets = new Uint32Array(lengths.length + 1);
  for (let row = 0; row < lengths.length; row++) offsets[row + 1] = offsets[row] + lengths[row];
  return offsets;
}

/** The offsets of lists that are all of one length. */
export function evenOffsets(rows: number, length: number): Uint32Array {
  const offsets = new Uint32Array(rows + 1);
  for (let row = 1; row <= rows; row++) offsets[row] = row * length;
  return offsets;
}
