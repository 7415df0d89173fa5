import { parquetWriteFile } from "hyparquet-writer";

type Values = Float32Array | Float64Array | Int32Array | readonly string[];

const typeOf = (data: Values): "FLOAT" | "DOUBLE" | "INT32" | "STRING" => {
  if (data instanceof Float32Array) return "FLOAT";
  if (data instanceof Float64Array) return "DOUBLE";
  return data instanceof Int32Array ? "INT32" : "STRING";
};

const GROUP_ROWS = 2 ** 18;

/** Writes columns of equal length, compressed with Snappy. */
export function writeParquet(path: string, columns: Iterable<readonly [name: string, values: Values]>): void {
  const columnData = Array.from(columns, ([name, values]) => {
    const type = typeOf(values);
    // Measured values seldom repeat, and looking for repeats takes most of the time.
    const encoding = type === "FLOAT" || type === "DOUBLE" ? ("PLAIN" as const) : undefined;
    return { name, data: values as string[], type, encoding, nullable: false };
  });
  parquetWriteFile({ filename: path, columnData, rowGroupSize: GROUP_ROWS, statistics: false });
}
