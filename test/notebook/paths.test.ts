import path from "node:path";
import { expect, test } from "vitest";
import { pathEdits, requireNoInput } from "../../src/notebook/paths.ts";
import { makeFolder, makeSource, runCards } from "../support/notebook.ts";

const TABLE = "x\n1\n2\n";

async function mended(cards, from, to, files) {
  const root = makeFolder(Object.fromEntries([...files, `${to}/.keep`].map((name, at) => [name, `${TABLE}${at}\n`])));
  const folder = path.join(root, to);
  const edits = await pathEdits(makeSource(cards, { folder }), path.join(root, from));
  const text = edits
    .sort((a, b) => b.span.start - a.span.start)
    .reduce((old, { span, text }) => old.slice(0, span.start) + text + old.slice(span.end), cards);
  const results = await runCards(text, { folder });
  expect(results.all?.points.flatMap(({ error }) => error ?? []) ?? []).toEqual([]);
  return text;
}

test.each([
  ["a path", "file: a.csv", "file: ../old/a.csv"],
  ["a glob in a list", "file: [ab*.csv, 'a.csv']", "file: [../old/ab*.csv, ../old/a.csv]"],
  ["a path into the new folder", "file: ../old/../new/b.csv", "file: ../old/../new/b.csv"],
  ["a parameter in a path", "file: a$n.csv\n---\nparameters: {n: b}", "file: ../old/a$n.csv\n---\nparameters: {n: b}"],
  [
    "a list in a parameter",
    "file: $all\n---\nparameters: {all: [a.csv]}",
    "file: $all\n---\nparameters: {all: [../old/a.csv]}",
  ],
])("a notebook in another folder is led back to %s", async (_name, before, after) => {
  const files = ["old/a.csv", "old/ab.csv", "new/b.csv"];
  expect(await mended(`sample: s\n${before}`, "old", "new", files)).toBe(`sample: s\n${after}`);
});

test.each([
  ["f: a.csv", "over: {f: [a.csv, ab.csv]}", "../old/$f", 0],
  ["f: [a.csv]", "points: [{f: [a.csv, ab.csv]}, {f: ab.csv}]", "$f", 4],
  ["f: a.csv", "over: {f: [[a.csv, ab.csv], ab.csv]}", "$f", 4],
  ["f: $g, g: [a.csv]", "points: [{g: [ab.csv]}, {g: [a.csv]}]", "$f", 3],
])("the paths of %s and a scan's %s are led back too", async (parameters, scan, file, inValues) => {
  const cards = `sample: s\nfile: $f\n---\nparameters: {${parameters}}\n---\nscan: all\nof: s\n${scan}`;
  const text = await mended(cards, "old", "new", ["old/a.csv", "old/ab.csv"]);
  expect(text).toContain(`file: ${file}\n`);
  expect(text.match(/\.\.\/old\/a/g) ?? []).toHaveLength(inValues);
});

test("the way back may hold spaces, commas and dollar signs", async () => {
  expect(await mended("sample: s\nfile: [a.csv]", "my $run, 2", "new", ["my $run, 2/a.csv"])).toBe(
    'sample: s\nfile: ["../my $$run, 2/a.csv"]',
  );
});

test("data that have moved with the notebook are left alone", async () => {
  expect(await mended("sample: s\nfile: a.csv", "old", "new", ["new/a.csv"])).toBe("sample: s\nfile: a.csv");
});

test.each(["cutt: 1", "cut: [", "yield: $unknown"])("an export spares the file of a card with %j", async (slip) => {
  const folder = makeFolder({ "a.csv": TABLE, "b.csv": TABLE });
  const source = makeSource(`sample: s\nfile: a.csv\n${slip}`, { folder });
  await expect(requireNoInput(source, [], [path.join(folder, "a.csv")])).rejects.toThrow(/would replace it/);
  await requireNoInput(source, [], [path.join(folder, "b.csv")]);
});
