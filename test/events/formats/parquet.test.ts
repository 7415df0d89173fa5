import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { numbersColumn, textColumn } from "../../../src/events/build-columns.ts";
import { writeParquet } from "../../../src/events/formats/parquet/write.ts";
import { openEventFile } from "../../../src/events/formats/registry.ts";
import { makeFolder, runCards } from "../../support/notebook.ts";
import { readTable } from "../../support/tables.ts";

const fixture = (name) => path.join(import.meta.dirname, "fixtures/parquet", `${name}.parquet`);
const folder = makeFolder();
const saved = (bytes) => {
  fs.writeFileSync(path.join(folder, "saved.parquet"), bytes);
  return path.join(folder, "saved.parquet");
};

const rows = Array.from({ length: 120 }, (_, row) => row);
const jets = (value) =>
  rows.map((row) => Array.from({ length: row % 11 === 10 ? 0 : row % 4 }, (_, jet) => value(row, jet)));
const MIXED = {
  x: rows.map((row) => (row % 7 === 3 ? Number.NaN : row / 4)),
  event: rows.map((row) => (row === 5 ? null : 2n ** 60n + BigInt(row))),
  process: rows.map((row) => (row === 2 ? null : ["ttbar", "Z′"][row % 2])),
  "Jet.pt": jets((row, jet) => row + jet / 2),
  "Jet.tagged": jets((_, jet) => [0, 1, Number.NaN][jet]),
};

test.each(["none", "snappy", "gzip", "brotli", "zstd", "lz4", "version2", "checksums", "encodings"])(
  "reads what pyarrow wrote: %s",
  async (name) => expect(await readTable(fixture(name))).toEqual(MIXED),
);

test("reads every type of number, and lists the columns that it cannot read", async () => {
  expect(await readTable(fixture("types"))).toEqual({
    int8: [-128, 127],
    uint32: [0, 2 ** 32 - 1],
    uint64: [1n, 2n ** 64n - 1n],
    small64: [-5, 2 ** 53 - 1],
    half: [0.5, -2],
    decimal: [1.25, -0.1],
    flag: [1, 0],
    category: ["a", "b"],
    nothing: [Number.NaN, Number.NaN],
    "met.pt": [1.5, Number.NaN],
    pair: [
      [1, 2],
      [3, 4],
    ],
  });
  await expect(runCards(`sample: s\nfile: ${fixture("types")}\ncut: sum(nested) > 0`)).rejects.toThrow(
    /lists of lists/,
  );
});

test("a null list is missing and an empty one is not, and stored truth values are a mask", async () => {
  const { s } = await runCards(`
    sample: s
    file: ${fixture("snappy")}
    define:
      jets: count(Jet.pt)
      tagged: count(Jet.pt[Jet.tagged])`);
  expect(s.columns.jets.missing).toBe(rows.filter((row) => row % 11 === 10).length);
  expect(s.columns.tagged.sum).toBe(MIXED["Jet.tagged"].flat().filter(Boolean).length);
});

test("lists keep their rows however the pages divide them", async () => {
  const lists = fc.array(fc.array(fc.integer(), { maxLength: 30 }), { minLength: 1, maxLength: 20 });
  const schema = [
    { name: "root", num_children: 1 },
    { name: "v", repetition_type: "OPTIONAL", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", repetition_type: "OPTIONAL", type: "INT32" },
  ];
  const property = fc.asyncProperty(lists, fc.integer({ min: 8, max: 100 }), async (data, pageSize) => {
    const bytes = parquetWriteBuffer({ columnData: [{ name: "v", data, offsetIndex: false }], schema, pageSize });
    expect(await readTable(saved(Buffer.from(bytes)))).toEqual({ v: data });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a large row group is divided into parts that hold every row once", async () => {
  const data = Int32Array.from({ length: 300_000 }, (_, row) => row);
  const columnData = [{ name: "row", data, type: "INT32", encoding: "PLAIN" }];
  const file = saved(
    Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 1e6, pageSize: 100_000, codec: "UNCOMPRESSED" })),
  );
  const opened = await openEventFile(file);
  opened.close();
  expect(opened.parts).toBe(2);
  const { row } = await readTable(file);
  expect([row.length, row.every((value, index) => value === index)]).toEqual([data.length, true]);
});

test("what is written is read back", async () => {
  const file = path.join(folder, "written.parquet");
  writeParquet(file, [
    { name: "a", column: numbersColumn(Float32Array.of(0.5, Number.NaN)) },
    { name: "b", column: numbersColumn(Float64Array.of(0.1, -1e300)) },
    { name: "c", column: numbersColumn(Float64Array.of(1, -1)), holds: "integers" },
    { name: "d", column: textColumn(["x", "y"]) },
  ]);
  expect(await readTable(file)).toEqual({ a: [0.5, Number.NaN], b: [0.1, -1e300], c: [1, -1], d: ["x", "y"] });
});

test("a file that is cut short, or fails a checksum, is refused with the place", async () => {
  const bytes = fs.readFileSync(fixture("checksums"));
  await expect(readTable(saved(bytes.subarray(0, -100)))).rejects.toThrow(/saved\.parquet.*cut short.*footer/);
  bytes[60] ^= 1;
  await expect(readTable(saved(bytes))).rejects.toThrow(/column "x" of row group 1.*checksum/);
});

test("damage anywhere gives all the rows or a refusal", async () => {
  const files = ["snappy", "none", "zstd", "lz4", "version2", "encodings"].map((name) =>
    fs.readFileSync(fixture(name)),
  );
  const property = fc.asyncProperty(fc.constantFrom(...files), fc.nat(), fc.nat(255), async (file, place, byte) => {
    const bytes = Buffer.from(file);
    bytes[place % bytes.length] = byte;
    const outcome = await readTable(saved(bytes)).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.name, outcome.stack).toBe("InputError");
    else for (const column of Object.values(outcome)) expect(column).toHaveLength(rows.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
