import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openEventFile } from "../../../src/events/formats/registry.ts";
import { fileWith, readDamaged, withWrongByte } from "../../support/damage.ts";
import { readTable } from "../../support/tables.ts";

const sample = `  #  typ      eta    phi      pt    jmas  ntrk  btag   had/em  dum1  dum2
  0             1   3587
  1    2   -2.047  0.744   80.10    0.11  -1.0   0.0     0.00   0.0   0.0
  2    4   -0.729  3.105   46.95   10.13   4.0   1.0     3.11   0.0   0.0
  3    4    0.954  4.997   60.61    8.87   5.0   0.0     4.03   0.0   0.0
  4    6    0.000  2.066   44.79    0.00   0.0   0.0     0.00   0.0   0.0
  0             2   0
  1    3    0.500  1.000   25.00    1.20   3.0   0.0     1.00   0.0   0.0
  2    6    0.000  5.577   22.01    0.00   0.0   0.0     0.00   0.0   0.0
`;

const read = (contents, options) => readTable(fileWith("a.lhco", contents), options);

test("objects are sorted into collections", async () => {
  expect(await read(sample)).toMatchObject({
    event: [1, 2],
    trigger: [3587, 0],
    "photon.pt": [[], []],
    "muon.eta": [[-2.047], []],
    "muon.charge": [[-1], []],
    "tau.charge": [[], [1]],
    "jet.pt": [[46.95, 60.61], []],
    "jet.m": [[10.13, 8.87], []],
    "jet.btag": [[1, 0], []],
    "met.phi": [[2.066], [5.577]],
  });
});

test.each([
  ["gzip", gzipSync(sample)],
  ["Windows line ends and a byte-order mark", `\ufeff${sample.replaceAll("\n", "\r\n")}`],
  ["tabs and no last line end", sample.replace(/ +/g, "\t").trimEnd()],
  ["a heading above each event", sample.replace("  0             2", "\n # typ eta\n  0 2")],
  ["MadGraph's banner", `#<MGVersion>\n# 2.9\n#</MGVersion>\n${sample}`],
])("a file with %s reads the same", async (_, contents) => {
  expect(await read(contents)).toEqual(await read(sample));
});

test("the parts of a large file hold each event once, in order", async () => {
  const events = Array.from({ length: 20_000 }, (_, index) => index + 1);
  const text = events.map((event) => `0 ${event} 0\n#${"-".repeat(event % 900)}\n1 6 0 0 ${event} 0 0 0 0 0 0\n`);
  const path = fileWith("a.lhco", text.join(""));
  expect((await openEventFile(path)).parts).toBe(2);
  expect((await readTable(path, { names: ["met.pt"] }))["met.pt"].join()).toBe(events.join());
});

test.each([
  ["a bad number", sample.replace("46.95", "46,95"), /line 4: "46,95" is not a number/],
  ["an unknown type", sample.replace("1    3", "1    7"), /line 8: an object has type 7/],
  ["a lost event line", sample.replace(/ {2}0 +2 +0\n/, ""), /line 7: object 1 is out of order/],
  ["a cut within a line", sample.slice(0, -14), /line 9: an object's line has 9 numbers instead of 11/],
  ["nothing in it", "", /ends before any event/],
  ["a cut between objects", sample.split("\n").slice(0, 8).join("\n"), /before its missing energy/],
])("a file with %s is refused", async (_, contents, message) => {
  await expect(read(contents, { names: [] })).rejects.toThrow(message);
});

test("a wrong byte raises only errors of input", async () => {
  expect((await readDamaged(fileWith("a.lhco", sample), withWrongByte, { copies: 200 })).refused).toBeGreaterThan(100);
});
