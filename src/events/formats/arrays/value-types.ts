import { evenOffsets, textColumn } from "../../build-columns.ts";
import type { Column, ColumnInfo, FlatColumn } from "../../columns.ts";
import type { ByteOrder } from "../cursor.ts";
import { Damage, Unsupported } from "../damage.ts";
import { decodeNumbers, gatherField, type NumberType, widthOf } from "../stored-numbers.ts";

/** One column within a type. Its name is empty unless it is a field of a record. */
export interface TypeColumn {
  info: ColumnInfo;
  /** From values of the type that lie side by side. It may take over the bytes if it is the type's only column. */
  decode(bytes: Uint8Array): Column;
}

/** The type of the values of a numpy or HDF5 array, as the columns that it holds. */
export interface ElementType {
  width: number;
  columns: TypeColumn[];
}

export interface RecordField {
  name: string;
  offset: number;
  type: ElementType;
}

const MOST_COLUMNS = 100_000;

export const simpleType = (width: number, info: Partial<ColumnInfo>, decode: TypeColumn["decode"]): ElementType => ({
  width,
  columns: [{ info: { name: "", type: "number", list: false, ...info }, decode }],
});

export const unsupportedType = (width: number, stored: string, remedy = "store it as numbers or text"): ElementType => {
  const unsupported = `it holds ${stored}, which cannot be read; ${remedy}`;
  return simpleType(width, { stored, unsupported }, () => {
    throw new Unsupported(`${unsupported}.`);
  });
};

export const numberType = (type: NumberType, order: ByteOrder): ElementType =>
  simpleType(widthOf(type), { stored: type }, (bytes) => decodeNumbers(bytes, type, order));

/** Text in a field of fixed width, whose padding `read` leaves as zeros. */
export const paddedTextType = (width: number, read = (bytes: Buffer): string => bytes.toString()): ElementType =>
  simpleType(width, { type: "text", stored: "string" }, ({ buffer, byteOffset, length }) =>
    textColumn(
      Array.from({ length: length / width }, (_, row) =>
        read(Buffer.from(buffer, byteOffset + row * width, width)).replace(/\0.*/s, ""),
      ),
    ),
  );

export function recordType(width: number, fields: RecordField[]): ElementType {
  const columns = fields.flatMap(({ name, offset, type }) => {
    if (!(offset >= 0 && offset + type.width <= width)) throw new Damage(`field "${name}" lies outside its record`);
    return type.columns.map(({ info, decode }) => ({
      info: { ...info, name: joinNames(name, info.name) },
      decode: (bytes: Uint8Array) => decode(gatherField(bytes, { offset, width: type.width, stride: width })),
    }));
  });
  return { width, columns };
}

/** The places of an inner array are `_0`, `_1` and so on, which need no dot. */
export const joinNames = (outer: string, inner: string): string =>
  outer === "" || inner === "" || /^_\d/.test(inner) ? outer + inner : `${outer}.${inner}`;

/** A record of `count` values of one type. */
export function spreadType(item: ElementType, count: number, nameOf: (index: number) => string): ElementType {
  if (count * item.columns.length > MOST_COLUMNS) {
    return unsupportedType(count * item.width, `${count} columns`, "save it with one row for each event");
  }
  const fields = Array.from({ length: count }, (_, index) => ({
    name: nameOf(index),
    offset: index * item.width,
    type: item,
  }));
  return recordType(count * item.width, fields);
}

function listType(item: ElementType, length: number): ElementType {
  const width = length * item.width;
  if (length === 1) return item;
  const columns = item.columns.flatMap(({ info, decode }): TypeColumn[] => {
    if (info.list || width === 0) {
      const [refused] = unsupportedType(width, width ? "lists of lists" : "empty lists").columns;
      return [{ ...refused, info: { ...refused.info, name: info.name } }];
    }
    const decodeLists = (bytes: Uint8Array): Column => ({
      kind: "lists",
      offsets: evenOffsets(bytes.length / width, length),
      items: decode(bytes) as FlatColumn,
    });
    return [{ info: { ...info, list: true }, decode: decodeLists }];
  });
  return { width, columns };
}

export const elementCount = (lengths: number[]): number => lengths.reduce((total, length) => total * length, 1);

/** An array is a list. There are no lists of lists, so each place along its further axes is a column of its own. */
export function arrayType(
  item: ElementType,
  [length = 1, ...inner]: number[],
  nameOf = (index: number): string => `_${index}`,
): ElementType {
  return listType(inner.length > 0 ? spreadType(item, elementCount(inner), nameOf) : item, length);
}
