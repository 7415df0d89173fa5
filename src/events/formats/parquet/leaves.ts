import type { ParquetType, SchemaElement, SchemaTree } from "hyparquet";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import type { ColumnDecoder, DecodedArray } from "hyparquet/src/types.js";
import { integersColumn, numbersColumn, textColumn } from "../../build-columns.ts";
import type { ColumnInfo, FlatColumn } from "../../columns.ts";

/** A column as Parquet stores it: a leaf of the schema's tree. */
export interface LeafColumn {
  info: ColumnInfo;
  /** Its place among a row group's chunks. */
  index: number;
  element: SchemaElement;
  type: ParquetType;
  /** The definition level of a value that is present. */
  valueLevel: number;
  /** The least definition level of an item of a list. One lower is an empty list, and below that a missing one. */
  itemLevel: number;
}

const NUMBER_TYPES = new Map([
  ["BOOLEAN", "bool"],
  ["INT32", "int32"],
  ["INT64", "int64"],
  ["FLOAT", "float32"],
  ["DOUBLE", "float64"],
]);

const isUnsigned = ({ converted_type, logical_type }: SchemaElement): boolean =>
  converted_type?.startsWith("UINT") || (logical_type?.type === "INTEGER" && !logical_type.isSigned);

function storedType(element: SchemaElement): string | undefined {
  if (element.converted_type === "DECIMAL") return "decimal";
  if (element.logical_type?.type === "DECIMAL") return undefined;
  if (element.logical_type?.type === "FLOAT16") return "float16";
  if (element.type === "BYTE_ARRAY") return "string";
  const type = NUMBER_TYPES.get(element.type ?? "");
  return isUnsigned(element) ? `u${type}` : type;
}

const isList = (node?: SchemaTree): boolean =>
  node?.element.converted_type === "LIST" || node?.element.logical_type?.type === "LIST";

/** The levels that only wrap a list's items are left out, so that `Jet.list.element.pt` is `Jet.pt`. */
function nameOf(path: SchemaTree[]): string {
  const isWrapper = (depth: number): boolean =>
    isList(path[depth - 1]) || (isList(path[depth - 2]) && path[depth - 1].children.length === 1);
  const names = path.flatMap(({ element }, depth) => (depth === 0 || isWrapper(depth) ? [] : element.name));
  return names.filter(Boolean).join(".") || "x1";
}

function leafOf(schemaPath: SchemaTree[], index: number): LeafColumn {
  const { element } = schemaPath[schemaPath.length - 1];
  const levels = schemaPath
    .slice(1)
    .flatMap(({ element: { repetition_type: kind } }) => (kind === "REQUIRED" ? [] : kind));
  const lists = levels.filter((kind) => kind === "REPEATED").length;
  const stored = storedType(element);
  const info: ColumnInfo = {
    name: nameOf(schemaPath),
    type: stored === "string" ? "text" : "number",
    list: lists > 0,
    stored: stored ?? element.type,
  };
  if (!stored)
    info.unsupported = `its type, ${element.logical_type?.type ?? element.type}, is neither a number nor text`;
  if (lists > 1) info.unsupported = "it holds lists of lists";
  const type = element.type as ParquetType;
  return { info, index, element, type, valueLevel: levels.length, itemLevel: levels.indexOf("REPEATED") + 1 };
}

export function leavesOf(root: SchemaTree): LeafColumn[] {
  const pathsBelow = (path: SchemaTree[]): SchemaTree[][] => {
    const { children, element } = path[path.length - 1];
    return element.type && children.length === 0 ? [path] : children.flatMap((child) => pathsBelow([...path, child]));
  };
  return pathsBelow([root]).map(leafOf);
}

/** Stored values as a column. Dates and times stay the integers that they are stored as. */
export function columnOf(values: DecodedArray, { info, element }: LeafColumn): FlatColumn {
  const unsigned = isUnsigned(element);
  if (info.type === "text") return textColumn((values as Uint8Array[]).map(DEFAULT_PARSERS.stringFromBytes));
  if (info.stored === "decimal" || info.stored === "float16") {
    return numbersColumn(new Float64Array(convert(values, { element } as ColumnDecoder) as number[]));
  }
  if (values instanceof Float32Array || values instanceof Float64Array) return numbersColumn(values);
  if (values instanceof BigInt64Array) {
    return integersColumn(unsigned ? new BigUint64Array(values.buffer, values.byteOffset, values.length) : values);
  }
  return numbersColumn(new Float64Array(unsigned ? new Uint32Array(values as Int32Array) : (values as Int32Array)));
}
