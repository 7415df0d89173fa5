import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DecimalScanner } from "../../../src/events/formats/decimal.ts";
import { openEventFile } from "../../../src/events/formats/registry.ts";
import { makeFolder, runCards } from "../../support/notebook.ts";
import { readTable } from "../../support/tables.ts";

const file = path.join(makeFolder(), "table.csv");
function read(contents, names, layout) {
  fs.writeFileSync(file, contents);
  return readTable(file, { names, layout });
}

const TABLE = { pt: [1234.5, 20.25], eta: [-0.25, 1.5], w: [0.0015, 2] };
const ROWS = "1234.5,-0.25,0.0015\n20.25,1.5,2\n";
const BLANK_ROWS = ROWS.replaceAll(",", " ");
const GAP = Number.NaN;

test.each(
  Object.entries({
    "commas, without a last line end": `pt,eta,w\n${ROWS.trim()}`,
    gzip: gzipSync(`pt,eta,w\n${ROWS}`),
    "a German Excel": "\ufeffpt;eta;w\r\n1.234,5;-0,25;1,5E-03\r\n20,25;1,5;2\r\n;;\r\n",
    "a French Excel, with a padded title": "Signal;;\n;;\npt;eta;w\n1\u202f234,5;−0,25;0,0015\n20,25;1,5;2\n",
    "Excel's separator line": `sep=,\npt,eta,w\n${ROWS}`,
    "an old Mac": `pt,eta,w\n${ROWS}`.replaceAll("\n", "\r"),
    "tabs and decimal commas": "pt\teta\tw\n1234,5\t-0,25\t0,0015\n20,25\t1,5\t2\n",
    "spaces and decimal commas": "pt eta w\n1234,5 -0,25 0,0015\n20,25 1,5 2\n",
    "quoted decimal commas": '"pt","eta","w"\n"1234,5","-0,25","0,0015"\n"20,25","1,5","2"\n',
    "quoted thousands": 'pt,eta,w\n"1,234.5",-0.25,0.0015\n20.25,1.5,2\n',
    "a title, and spaces after commas":
      "Signal events, after selection, 2024\n\npt, eta, w\n1234.5, -0.25, 1.5E-03\n\n20.25 , 1.5, 2\n",
    "a title of as many words as there are columns": `Selected signal events\npt eta w\n${BLANK_ROWS}`,
    "settings above the header": `Luminosity,3000\nEvents,2\npt,eta,w\n${ROWS}`,
    "padded settings above the header": `Luminosity,3000,\npt,eta,w\n${ROWS}`,
    "comments everywhere": `# made by me\npt,eta,w\n# the first run\n${ROWS}#7,8,9\n`,
    "numpy's savetxt":
      "# run 5\n# pt eta w\n1.234500000000000000e+03 -2.5e-01 1.500000000000000031e-03\n 2.025e+01  1.5 2\n",
    "savetxt with spaces in the header and commas below": `# pt eta w\n${ROWS}`,
    "savetxt with commas in the header and spaces below": `#pt, eta, w\n${BLANK_ROWS}`,
    "a row of units": `pt,eta,w\nGeV,,[pb]\n${ROWS}`,
    "a row of units with a pure number": `pt,eta,w\nGeV,1,pb\n${ROWS}`,
    "units behind #": `# pt eta w\n# GeV - events\n${BLANK_ROWS}`,
    "a comment of as many words under the header": `# pt eta w\n# generated with MadGraph\n${BLANK_ROWS}`,
    "a comment of as many words over the header": `# generated with MadGraph\n# pt eta w\n${BLANK_ROWS}`,
    "ROOT's list of leaves": `pt/F:eta/F:w/D\n${BLANK_ROWS}`,
    "ROOT's list of leaves over commas, with one type": `pt/D:eta:w\n${ROWS}`,
    "pandas' printed frame": "       pt   eta       w\n7  1234.5 -0.25  0.0015\n9   20.25  1.50  2.0000\n",
    "aligned columns under a rule":
      "    pt    eta       w\n------  -----  ------\n1234.5  -0.25  0.0015  \n 20.25    1.5       2 # odd\n",
    "tabs for alignment": "pt\teta\tw\n1234.5\t\t-0.25\t0.0015\n20.25\t1.5\t\t2\n",
    Fortran: "pt eta w\n1.2345D+03 -.25 1.5d-3\n+20.25 1.5 2.\n",
    Markdown: "| pt | eta | w |\n|---:|---:|---:|\n| 1234.5 | -0.25 | 0.0015 |\n| 20.25 | 1.5 | 2 |\n",
    "pandas' index": ",pt,eta,w\n0,1234.5,-0.25,0.0015\n1,20.25,1.5,2\n",
    "R's row names": '"pt" "eta" "w"\n"1" 1234.5 -0.25 0.0015\n"2" 20.25 1.5 2\n',
    "a separator at the end of each row": `pt,eta,w\n${ROWS.replaceAll("\n", ",\n")}`,
    "a separator at the end of the header": `pt,eta,w,\n${ROWS}`,
    "files joined end to end": "pt,eta,w\n1234.5,-0.25,0.0015\npt,eta,w\n20.25,1.5,2\n",
  }),
)("reads %s", async (_, contents) => expect(await read(contents, ["pt", "eta", "w"])).toEqual(TABLE));

test.each([ROWS, BLANK_ROWS, `My events\n${ROWS}`, `0,1,2\n${ROWS}`, ROWS.replaceAll(",", ";").replaceAll(".", ",")])(
  "calls columns without names x1, x2, …: %j",
  async (contents) => expect(await read(contents)).toEqual({ x1: TABLE.pt, x2: TABLE.eta, x3: TABLE.w }),
);

test.each([
  ["m\n1.5\n2.5\n", { m: [1.5, 2.5] }],
  ["m\n1,5\n2,5\n", { m: [1.5, 2.5] }],
  ["1.5\n2.5\n", { x1: [1.5, 2.5] }],
  ["a,b\n1,5\n2,500\n", { a: [1, 2], b: [5, 500] }],
  ["0,1\n2,3\n", { x1: [0, 2], x2: [1, 3] }],
  ["a;b\n1,234;5\n", { a: [1.234], b: [5] }],
  ["a;b\n1.234;5\n", { a: [1.234], b: [5] }],
  ["a,b\n", { a: [], b: [] }],
  ["pt [GeV]  eta\n1.5  2\n", { "pt [GeV]": [1.5], eta: [2] }],
  ["pt,eta,500\n1.5,2,3\n", { pt: [1.5], eta: [2], 500: [3] }],
  ["name,file\nlow,a.csv\nhigh,b.csv\n", { name: ["low", "high"], file: ["a.csv", "b.csv"] }],
  ["a\tb\tc\n1\t\t3\nNA\t-inf\t\n", { a: [1, GAP], b: [GAP, Number.NEGATIVE_INFINITY], c: [3, GAP] }],
  ["a,b\n1,True\n#N/A,FALSE\n", { a: [1, GAP], b: [1, 0] }],
  ['a,b\n1,"x, ""y""\nz"\n2,\n3,5" pipe\n', { a: [1, 2, 3], b: ['x, "y"\nz', null, '5" pipe'] }],
  ["a\tb\n1.5\trun 1 2\n2.5\trun 3 4\n", { a: [1.5, 2.5], b: ["run 1 2", "run 3 4"] }],
  ["id,x\n9007199254740993,1\n,2\n9007199254740995,3", { id: [2n ** 53n + 1n, null, 2n ** 53n + 3n], x: [1, 2, 3] }],
  ["run,x\n#1,1\n# a note\nlast,2\n", { run: ["#1", "last"], x: [1, 2] }],
  ["nan,nan\n1,2\n", { x1: [GAP, 1], x2: [GAP, 2] }],
  ["top,nan\nwz,2\n", { x1: ["top", "wz"], x2: [GAP, 2] }],
  ["nb,mm\n1,2\n", { nb: [1], mm: [2] }],
  ["constructor,toString\n1,2\n", { constructor: [1], toString: [2] }],
])("reads %j", async (contents, table) => expect(await read(contents)).toEqual(table));

test.each([
  ["pt,eta\n101.5,0.1\n20x.5,0.2\n303.5,0.3\n", /table\.csv.*line 3.*"20x\.5" in column "pt"/],
  ["pt,eta\n20x.5,0.2\n101.5,0.1\n303.5,0.3\n", /line 2.*20x\.5/],
  ["pt\n20x.5\n101.5\n303.5\n", /line 2.*20x\.5/],
  ["20x.5,0.2\n101.5,0.1\n303.5,0.3\n", /line 1.*20x\.5/],
  ["pt,eta\n1,2\n#DIV/0!,2\n3,4\n", /line 3.*DIV/],
  ["pt,eta,w\n1,2,3\n4,5,6\n7,8", /line 4.*2 fields where the table has 3/],
  ["pt,eta\n1,2\n3,4,5\n6,7\n", /line 3.*3 fields where the table has 2/],
  ["pt,eta\n1,5,2,5\n3,5,4,5\n", /line 2.*4 fields where the table has 2/],
  ["pt,eta,w\n1.5,2.5\n3.5,4.5\n", /line 2.*2 fields where the table has 3/],
  ["a\tb\n1,234\t5\n", /could be 1\.234 or 1234/],
  ['a,b\n1,x\n2,"y\n3,z\n', /line 3.*quote/],
  ["mass,xsec\n1000,0,1\n2000,0,02\n", /line 2.*3 fields where the table has 2/],
  ["\nHepMC::Version 3.02.05\nHepMC::Asciiv3-START_EVENT_LISTING\nE 0 1 4\n", /is a HepMC file/],
  [`${"*".repeat(24)}\n*    Row   *        pt *\n${"*".repeat(24)}\n*        0 *       1.5 *\n`, /TTree::Scan/],
  ["", /holds no table/],
  [Buffer.from("\ufeffa,b\n1,2\n", "utf16le"), /not UTF-8/],
  [gzipSync(`pt,eta,w\n${ROWS}`).subarray(0, -10), /cut short/],
])("refuses a faulty table, case %#", async (contents, message) => expect(read(contents)).rejects.toThrow(message));

test.each([
  [{ header: 1 }, `pt,eta,w\nmomentum,angle,weight\n${ROWS}`.replace("momentum", "# momentum")],
  [{ header: 2, first_row: 4 }, `\ufeff2,3,4\r\npt,eta,w\r\n1,1,1\r\n${ROWS}`],
  [{ header: 1 }, `# pt eta w\n# toy run three\n${BLANK_ROWS}`],
  [{ header: false, names: ["pt", "eta", "w"] }, `# toy run three\n${BLANK_ROWS}`],
  [{ first_row: 1, names: ["pt", "eta", "w"] }, `\ufeff${ROWS}`],
  [{ names: ["pt", "eta", "w"] }, `a,a,b\n${ROWS}`],
  [{ separator: ":" }, `pt,eta,w\n${ROWS}`.replaceAll(",", ":")],
])("reads a table of the stated layout %j", async (layout, contents) =>
  expect(await read(contents, undefined, layout)).toEqual(TABLE),
);

test("a stated layout settles what the rows leave open, and is refused where they do not fit it", async () => {
  expect(await read("a\tb\n1,234\t5\n", ["a"], { decimal: "." })).toEqual({ a: [1234] });
  expect(await read("a;b\n1.234;5\n", ["a"], { decimal: "," })).toEqual({ a: [1234] });
  expect(await read("1,5\n2,25\n", undefined, { decimal: "," })).toEqual({ x1: [1.5, 2.25] });
  expect(await read("0,1\n2.5,3\n", undefined, { header: false })).toEqual({ x1: [0, 2.5], x2: [1, 3] });
  await expect(read(ROWS, undefined, { names: ["a", "b"] })).rejects.toThrow(/line 1.*3 fields where/);
  await expect(read(ROWS, undefined, { header: 9 })).rejects.toThrow(/line 9/);
});

test("a sample takes a layout, and warns of a table that has no last line end", async () => {
  const files = { "a.csv": "1;1,5\n2;2,5\n", "b.csv": "1;1,5\n2;2,", "c.csv": `${manyRows.repeat(8)}1,2` };
  const card = (name) => `{sample: ${name}, file: ${name}.csv, layout: {names: [x, w]}, weight: w}`;
  const { a, b, c } = await runCards(["a", "b", "c"].map(card).join("\n---\n"), { files });
  expect([a.yield, a.warnings]).toEqual([4, []]);
  for (const { warnings } of [b, c]) expect(warnings).toEqual([expect.stringMatching(/no line end.*cut short/)]);
});

test("the few rows in the tail of a table of long texts make no footer", async () => {
  const w = [...Array(40).fill(1), 100];
  const rows = w.map((weight) => `${"a".repeat(9000)},${weight}\n`);
  expect(await read(`note,w\n${rows.join("")}`, ["w"])).toEqual({ w });
});

test("one heavy event at the end of a large table is no footer", async () =>
  expect((await read(`x,w\n${manyRows}7,1e6\n`, ["w"])).w.at(-1)).toBe(1e6));

test("a row of totals is refused even where its label is in a column that is not read", () =>
  expect(read("event,w\n1,2\n2,2\nTotal,4\n", ["w"])).rejects.toThrow(/line 4.*Total/));

const manyRows = Array.from({ length: 20_000 }, (_, row) => `${row}.5,2\n`).join("");

test.each(
  [
    ["process,w\ntop,1\ntop,2\nTotal,3\n", 4],
    ["x,process,w\n1,top,1\n2,top,2\n\n3,Sum:,3\n1,Min,1\n", 5],
    ["x,y,w\n1,1,1\n2,2,2\n3,3,3\n,Mean,2\n", 5],
    ["x,w\n1,1\n,2\n3,4\n,7\n", 5],
    ["x;w\n1;0,5\n2;0,25\n;0,75\n", 4],
    ["x,y,w\n1,1,1\n2,1,2\n3,2,2\n,1.33,1.67", 5],
    [`x,w\n${manyRows},40000\n`, 20_002],
    ["x,w\n1,2\n2,2\n3,4\n4,2\n10,10\n", 6],
    ["pt,w\n1633.1,0.75\n2861.3,1.5\n4494.4,2.25\n", 4],
    ["pt,w\n1633.1,0.75\n2861.3,1.5\n2247.2,1.125\n", 4],
    [`x,w\n${manyRows}200000000,40000\n`, 20_002],
    [gzipSync(`x,w\n${manyRows},40000\n`), 20_002],
  ].map(([contents, line]) => [line, contents]),
)("a footer is refused with its line, %i", (line, contents) =>
  expect(read(contents, ["w"])).rejects.toThrow(`line ${line} looks like a row of totals`),
);

test.each([
  ["kind,w\nsum,1\nother,2\nsum,3\n", [1, 2, 3]],
  ["kind,w\na,1\nb,2\ntotal_energy,3\n", [1, 2, 3]],
  ["x,w\n0,0\n1,1\n2,2\n3,3\n", [0, 1, 2, 3]],
  ["x,w\n1,1\n2,1\n3,1\n4,3\n", [1, 1, 1, 3]],
  ["w\n100\n200\n300\n400\n1000\n", [100, 200, 300, 400, 1000]],
  ["w\n1\n-1\n1\n1\n", [1, -1, 1, 1]],
  ["x,w\n1,1\n2,1\n,1\n", [1, 1, 1]],
  ["x,w\n1,1\n2,2\n,7\n", [1, 2, 7]],
  ["sum,w\n1,1\nsum,w\n2,2\n#Total,3\n", [1, 2]],
])("%j has no footer", async (contents, w) => expect(await read(contents, ["w"])).toEqual({ w }));

test.each([`"${"7,a\n".repeat(2000)}""b"""`, `"${"7,a\r\n".repeat(2000)}"`])(
  "line ends within quotes may first come at the border of two parts, case %#",
  async (note) => {
    const rows = Array.from({ length: 9000 }, (_, row) => `${row},${"a".repeat(1000)}\n`);
    let bytes = 0;
    const border = rows.findIndex(({ length }) => {
      bytes += length;
      return bytes > 8 * 2 ** 20;
    });
    rows[border] = `${border},${note}\n`;
    const { row } = await read(`row,note\n${rows.join("")}`, ["row"]);
    expect([row.length, row.every((value, at) => value === at)]).toEqual([rows.length, true]);
    expect((await openEventFile(file)).parts).toBe(2);
  },
);

test.each([
  ["plain rows", "a note", 2],
  ["line ends within quotes", '"a\nnote"', 1],
])("a large file of %s gives every row once", async (_, note, parts) => {
  const padded = note.replace("note", "note".repeat(100));
  const count = 22_000;
  const { row } = await read(
    `row,note\r\n${Array.from({ length: count }, (_, at) => `${at},${padded}\r\n`).join("")}`,
    ["row"],
  );
  expect([row.length, row.every((value, at) => value === at)]).toEqual([count, true]);
  expect((await openEventFile(file)).parts).toBe(parts);
});

test("numbers are rounded as the language itself rounds them", () => {
  const digits = (maxLength) => fc.stringMatching(new RegExp(`^[0-9]{1,${maxLength}}$`));
  const typed = fc
    .tuple(digits(12), digits(16), fc.integer({ min: -40, max: 40 }))
    .map(([a, b, e]) => `-${a}.${b}e${e}`);
  const printed = fc
    .double({ min: 1e-20, max: 1e15, noNaN: true })
    .chain((x) => fc.constantFrom(String(x), x.toExponential(18)));
  let declined = 0;
  const property = fc.property(fc.oneof(typed, printed), (text) => {
    const value = new Float64Array(1);
    const isRead = new DecimalScanner(Buffer.from(`${text},`)).decimal(".".charCodeAt(0), value, 0);
    declined += Number(!isRead);
    return !isRead || Object.is(value[0], Number(text));
  });
  const ties = [["9007199254740993.0"], ["9.007199254740993e15"], ["1e23"], ["4503599627370496.5"]];
  fc.assert(property, { seed: 1, numRuns: 5000, examples: ties });
  expect(declined).toBeLessThan(100);
});

test("any table of numbers is read back from any usual way of writing it", async () => {
  const value = fc.oneof(
    fc.integer({ min: -999, max: 999 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((x) => x + 0),
  );
  const table = fc
    .integer({ min: 2, max: 5 })
    .chain((width) => fc.array(fc.array(value, { minLength: width, maxLength: width }), { minLength: 1 }));
  const style = fc.record({
    separator: fc.constantFrom(",", ", ", ";", "\t", " ", "   "),
    above: fc.constantFrom("", "# ", "\ufeff", "My events\n\n", "# a note\n"),
    lineEnd: fc.constantFrom("\n", "\r\n"),
  });
  const property = fc.asyncProperty(table, style, async (rows, { separator, above, lineEnd }) => {
    const names = rows[0].map((_, column) => `c${column}`);
    const contents = above + [names, ...rows].map((row) => row.join(separator)).join(lineEnd);
    const columns = Object.values(await read(contents, names)).map((column) => column.map(Number));
    expect(columns).toEqual(names.map((_, column) => rows.map((row) => row[column])));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any text gives a table or a refusal", async () => {
  const piece = fc.constantFrom(
    ...',,;\t  \n\n\n\r"#.-e|0123',
    "pt",
    "1.5",
    "nan",
    "True",
    "é",
    "99999999999999999999",
  );
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 40, size: "max" }), async (pieces) => {
    const outcome = await read(pieces.join("")).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.name, outcome.stack).toBe("InputError");
    else expect(new Set(Object.values(outcome).map((column) => column.length)).size).toBeLessThan(2);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
