import path from "node:path";
import { expect, test } from "vitest";
import { inspectFile } from "../../src/events/inspect.ts";
import { fileWith } from "../support/damage.ts";
import { makeWork } from "../support/work.ts";

const fixture = (name) => path.join(import.meta.dirname, "formats/root/fixtures", name);
const byName = ({ columns }) => Object.fromEntries(columns.map((column) => [column.name, column]));

test("every tree is described, over all its parts and on any number of threads", async () => {
  const work = makeWork({ threads: 2 });
  const { trees, tables } = await inspectFile(fixture("by-uproot.root"), {}, work).finally(() => work.threads.close());
  expect(trees).toEqual(["Events", "tuple"]);
  expect(tables.map(({ events }) => events)).toEqual([150_000, 150_000]);
  expect(byName(tables[0]).x).toMatchObject({ stored: "float64", min: 0, max: 7, missing: 0 });
  expect(byName(tables[1]).pt).toMatchObject({ list: true, min: 0, max: 2, longest: 3 });
});

test("missing values, texts and columns that cannot be read are told apart", async () => {
  const { tables } = await inspectFile(fixture("by-root-tuple.root"), { tree: "events" }, makeWork());
  const { maybe, word, either } = byName(tables[0]);
  expect(maybe).toMatchObject({ min: 1, max: 299, missing: 150 });
  expect(word.labels).toEqual(["", "a", "ab", "abc"]);
  expect(either).toMatchObject({ unsupported: expect.stringMatching(/variant/) });
});

test("an LHE file gives its cross-section", async () => {
  const text =
    "<LesHouchesEvents>\n<init>\n1 1 1 1 0 0 0 0 4 1\n-1 0 1 1\n</init>\n<event>\n0 1 2.5 1 1 1\n</event>\n</LesHouchesEvents>";
  const { tables } = await inspectFile(fileWith("a.lhe", text), {}, makeWork());
  expect(tables[0].crossSection).toEqual({ kind: "known", fb: 2500 });
});

test("a text of megabytes is shown by its start, even in the first row", async () => {
  const { tables } = await inspectFile(fileWith("a.csv", `a,b,c\n1,${"x".repeat(3.6e6)},2\n3,y,4\n`), {}, makeWork());
  expect(byName(tables[0]).b.labels).toEqual([`${"x".repeat(60)}…`, "y"]);
});

test("a file that is not there is named", async () => {
  await expect(inspectFile("absent.root", {}, makeWork())).rejects.toThrow(/no file absent.root/);
});
