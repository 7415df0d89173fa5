/** NaN is a missing value. Truth values are 0 and 1. */
export type Numbers = Float32Array | Float64Array;

/** One value a row. Nobody changes an array once its column is made. */
export type FlatColumn =
  | { kind: "numbers"; values: Numbers }
  /** Only for integers that a double cannot hold exactly. `missing` is 1 for a missing value. */
  | { kind: "integers"; values: BigInt64Array | BigUint64Array; missing?: Uint8Array }
  /** A row's text is `labels[codes[row]]`, and a code of -1 is a missing value. */
  | { kind: "text"; codes: Int32Array; labels: string[] };

/** A list a row: that of row i is `items` from `offsets[i]` up to `offsets[i + 1]`, and `offsets[0]` is 0. */
export interface ListColumn {
  kind: "lists";
  offsets: Uint32Array;
  items: FlatColumn;
  /** 1 for a row whose whole list is missing, which differs from an empty list. */
  missing?: Uint8Array;
}

export type Column = FlatColumn | ListColumn;

/** What is known of a column before it is read. */
export interface ColumnInfo {
  name: string;
  type: "number" | "text";
  list: boolean;
  /** The type as the file names it, such as "float32". One with "bool" in it makes the column a condition. */
  stored?: string;
  /** The `<weightgroup>` of an alternative weight in an LHE file. */
  group?: string;
  /** Why the column cannot be read. Only using it is an error. */
  unsupported?: string;
  /** For objects and their fields, which an expression can name although they are not stored or defined as columns. */
  isField?: boolean;
}

/** Consecutive rows of some columns. */
export interface Batch {
  rows: number;
  columns: Map<string, Column>;
}
