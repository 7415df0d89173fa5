import fs from "node:fs";
import path from "node:path";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { openEventFile, treesOf } from "../../../../src/events/formats/registry.ts";
import { cutShort, fileWith, readDamaged, withWrongByte } from "../../../support/damage.ts";
import { runCards } from "../../../support/notebook.ts";
import { readTable } from "../../../support/tables.ts";

// The formulas are those of fixtures/make.py.
const fixture = (name) => path.join(import.meta.dirname, "fixtures", name);
const each = (formula, rows = 60) => Array.from({ length: rows }, (_, i) => formula(i));
const x = each((i) => i + 0.5);
const negative = each((i) => 0 - i);
const flag = each((i) => i % 2);
const word = each((i) => ["", "a", "μμ", "abc"][i % 4]);
const fixed = each((i) => [i + 0.5, 0 - i, 2 * i]);
const matrix = { x1: x, x2: negative, x3: each((i) => 2 * i) };
const cube = (place) => each((i) => [100 * place + i, 100 * place + i + 1]);

const columns = {
  x,
  flag,
  word,
  fixed,
  big_endian: x,
  half: x,
  i8: negative,
  i16: negative,
  u32: each((i) => 4e9 + i),
  i64: each((i) => -(2n ** 60n) - BigInt(i)),
  u64: each((i) => 2n ** 63n + BigInt(i)),
};
const records = { ...columns, "inner.x": x };
const arrays = { ...columns, cube_0: cube(0), cube_1: cube(1), cube_2: cube(2) };

async function infoOf(name, tree) {
  const file = await openEventFile(fixture(name), { tree });
  file.close();
  return Object.fromEntries(file.columns.map((column) => [column.name, column]));
}

function npyBytes(shape, values, order = "False") {
  const header = `{'descr': '<f4', 'fortran_order': ${order}, 'shape': (${shape}), }`.padEnd(117).concat("\n");
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), new Uint8Array(values.buffer)]);
}

describe("numpy files", () => {
  test.each([
    ["records.npy", records],
    ["vector.npy", { x1: x }],
    ["matrix.npy", matrix],
    ["fortran.npy", matrix],
    ["fortran-cube.npy", { x1: cube(0), x2: cube(1), x3: cube(2) }],
    ["stored.npz", arrays],
    ["deflated.npz", arrays],
  ])("%s gives its columns", async (name, expected) => {
    expect(await readTable(fixture(name))).toEqual(expected);
  });

  test.each([
    ["C", "False", 0],
    ["C", "False", 1],
    ["Fortran", "True", 0],
    ["Fortran", "True", 1],
  ])("a long array in %s order (%s) at zip level %i is read in ranges", async (_, order, level) => {
    const rows = 300_000;
    const values = new Float32Array(2 * rows).map((_, at) => at);
    const file = fileWith("a.npz", zipSync({ "X.npy": npyBytes([rows, 2], values, order) }, { level }));
    const { x2 } = await readTable(file, { names: ["x2"] });
    expect(x2.length).toBe(rows);
    expect(x2.every((value, row) => value === (order === "True" ? rows + row : 2 * row + 1))).toBe(true);
  });

  test("arrays of two lengths are two tables, and neither is guessed", async () => {
    await expect(readTable(fixture("split.npz"))).rejects.toThrow(/"tree".*X_train, y_train, X_test/);
    expect(await readTable(fixture("split.npz"), { tree: "X_test", names: ["x1", "y_test"] })).toEqual({
      x1: x.slice(40),
      y_test: flag.slice(40),
    });
    expect((await infoOf("stored.npz")).edges.unsupported).toMatch(/5 rows instead of 60.*tree: edges/);
  });

  test("pickles are refused", async () => {
    await expect(readTable(fixture("pickle.npy"))).rejects.toThrow(/pickles can run code/);
    expect((await infoOf("stored.npz")).objects.unsupported).toMatch(/pickles can run code/);
  });

  test("a shape that the data do not fill is refused before anything is allocated", async () => {
    const values = new Float32Array(4);
    await expect(readTable(fileWith("a.npy", npyBytes("1000000000000,", values)))).rejects.toThrow(/but 16 follow/);
    await expect(readTable(fileWith("a.npy", npyBytes("2,", values)))).rejects.toThrow(/several arrays/);
  });

  test.each(["records.npy", "stored.npz", "deflated.npz"])("%s is refused wherever it is cut", async (name) => {
    expect((await readDamaged(fixture(name), cutShort, { copies: 40 })).refused).toBe(40);
  });

  test.each(["stored.npz", "deflated.npz"])("a wrong byte in %s never gives wrong values", async (name) => {
    const { refused, otherValues } = await readDamaged(fixture(name), withWrongByte, { copies: 60 });
    expect(refused).toBeGreaterThan(20);
    expect(otherValues).toBe(0);
  });

  test("a wrong byte in a header raises only errors of input", async () => {
    const inHeader = (bytes, random) =>
      Buffer.concat([withWrongByte(bytes.subarray(0, 380), random), bytes.subarray(380)]);
    expect((await readDamaged(fixture("records.npy"), inHeader, { copies: 200 })).refused).toBeGreaterThan(100);
  });
});

describe("HDF5 files", () => {
  const pt = each((i) => each((k) => i + k / 4, i % 4));
  const objects = { index: each((i) => i), word, maybe: word.map((text, i) => (i % 2 ? text : null)) };
  const frame = { index: each((i) => 1000 + i), x, n: negative, "Δφ é": each((i) => 2 * i + 1), flag, word };

  test.each([
    ["h5py.h5", "columns", { ...arrays, "inner.x": x, pt }],
    ["h5py.h5", "/padded/", records],
    ["h5py.h5", "pointed/records", records],
    ["h5py.h5", "alone/matrix", matrix],
    ["h5py.h5", "filters", { gzip: x, lzf: x }],
    ["latest.h5", undefined, { x }],
    ["pandas.h5", "fixed", frame],
    ["pandas.h5", "queryable", frame],
    ["pandas.h5", "/table", { ...frame, kind: word }],
    ["pandas.h5", "objects", objects],
    ["pandas.h5", "objects_table", objects],
    ["pandas.h5", "numbered", { index: each((i) => i), 0: matrix.x1, 1: matrix.x2, 2: matrix.x3 }],
    ["pandas.h5", "empty", { index: [], x: [] }],
    ["compressed.h5", "blosc", { index: frame.index, x }],
    ["compressed.h5", "blosc2", { index: frame.index, x }],
    ["compressed.h5", "bzip2", { index: frame.index, x }],
  ])("%s gives the table %s", async (name, tree, expected) => {
    expect(await readTable(fixture(name), { tree })).toEqual(expected);
  });

  test("big-endian fields are right whatever lies beside them", async () => {
    const table = await readTable(fixture("h5py.h5"), { tree: "swapped" });
    for (const name of ["number", "byte", "padded", "pointed"]) {
      expect([table[`${name}.x`], table[`${name}.fixed`]]).toEqual([x, fixed]);
    }
    expect(table.signed).toEqual(each((i) => 0 - (i % 2)));
  });

  test("truth values are marked as such, so that they serve as masks", async () => {
    expect((await infoOf("h5py.h5", "columns")).flag.stored).toBe("bool");
    expect((await infoOf("pandas.h5", "table")).flag.stored).toBe("bool");
  });

  test("what would come back undecoded or as zeros is refused", async () => {
    const info = await infoOf("h5py.h5", "filters");
    expect(info.unknown.unsupported).toMatch(/filter 32999/);
    expect(info.virtual.unsupported).toMatch(/virtual dataset/);
    await expect(readTable(fixture("pandas.h5"), { tree: "dictionaries" })).rejects.toThrow(/"mixed".*never run/);
  });

  test("the tables are listed, and none is guessed", async () => {
    expect(await treesOf(fixture("compressed.h5"))).toEqual(["blosc", "blosc2", "bzip2"]);
    await expect(readTable(fixture("h5py.h5"))).rejects.toThrow(/more than one table.*alone\/matrix, columns/);
  });

  test("the built engine finds the library and its filters", async () => {
    const cards = `{sample: s, file: ${JSON.stringify(fixture("h5py.h5"))}, tree: filters, define: {a: lzf}}`;
    expect((await runCards(cards, { threads: 2 })).s.columns.a.sum).toBe(1800);
  });

  test("a damaged chunk is refused, and the file is read afresh once it is mended", async () => {
    const bytes = fs.readFileSync(fixture("latest.h5"));
    const damaged = Buffer.from(bytes);
    damaged[bytes.indexOf(new Uint8Array(Float64Array.of(20.5).buffer))] ^= 1;
    const file = fileWith("a.h5", damaged);
    await expect(readTable(file)).rejects.toThrow(/column "x", events 1 to 60.*filter returned failure/);
    fs.writeFileSync(file, bytes);
    expect(await readTable(file)).toEqual({ x });
  });

  test("a file is refused wherever it is cut", async () => {
    expect((await readDamaged(fixture("latest.h5"), cutShort, { copies: 5 })).refused).toBe(5);
  });
});
