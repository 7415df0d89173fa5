import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { DataFiles } from "../../src/notebook/data-files.ts";
import { Session } from "../../src/notebook/session.ts";
import { moveResults, Store } from "../../src/notebook/store.ts";
import { makeFolder, makeSource, runSource } from "../support/notebook.ts";

const session = new Session();
const counting = (signal, more = "") =>
  `likelihood: l\ncounts: {signal: [${signal}], background: [100]}\n---\nlimit: mu\nlikelihood: l\nmethod: asymptotic\n${more}`;

test("the outdated result is the one that was last up to date, and not that of an abandoned edit", async () => {
  const folder = makeFolder();
  const [first, abandoned, last] = [10, 20, 30].map((signal) => makeSource(counting(signal), { folder }));
  const { results } = await runSource(first);
  await runSource(abandoned);
  await session.status(first);
  const { state, outcome } = (await session.status(last)).cards[1];
  expect([state, outcome.result.expected]).toEqual(["stale", results.mu.expected]);
});

test.each([
  ["the target of a link is rewritten", "link.csv", (at) => fs.writeFileSync(at("a/x.csv"), "x\n22\n")],
  [
    "a link gets another target",
    "link.csv",
    (at) => [fs.rmSync(at("link.csv")), fs.symlinkSync(at("b/x.csv"), at("link.csv"))],
  ],
  ["a folder is replaced", "a/x.csv", (at) => [fs.renameSync(at("a"), at("old")), fs.renameSync(at("b"), at("a"))]],
  ["a glob matches in a new folder", "[a-c]/x.csv", (at) => fs.cpSync(at("a"), at("c"), { recursive: true })],
  ["a missing file appears", "c/x.csv", (at) => fs.cpSync(at("a"), at("c"), { recursive: true })],
  ["a file is deleted", "a/x.csv", (at) => fs.rmSync(at("a/x.csv"))],
])("the stamp of the data changes when %s", async (_name, pattern, change) => {
  const folder = makeFolder({ "a/x.csv": "x\n1\n", "b/x.csv": "x\n2\n" });
  const at = (name) => path.join(folder, name);
  fs.symlinkSync(at("a/x.csv"), at("link.csv"));
  const source = makeSource(`sample: s\nfile: "${pattern}"`, { folder });
  const [[, stamp]] = (await session.status(source)).stamps;
  const files = new DataFiles(folder, new Store(source.path));
  expect(await files.stampOfMatches(pattern)).toBe(stamp);
  change(at);
  expect(await files.stampOfMatches(pattern)).not.toBe(stamp);
});

test("an unfinished scan gives the points that are stored", async () => {
  const folder = makeFolder();
  const scan = (values) =>
    makeSource(counting("$n", `---\nparameters: {n: 1}\n---\nscan: reach\nof: mu\nover: {n: [${values}]}`), { folder });
  expect(await session.partial(scan([10, 20, 40]), "reach")).toBeUndefined();
  await runSource(scan([10, 20]));
  const { extent, plots } = await session.partial(scan([10, 20, 40]), "reach");
  expect(extent).toBe("2 of 3 points");
  expect(plots[0].layers.find(({ mark }) => mark === "line").y.filter(Number.isFinite)).toHaveLength(2);
});

test("a renamed notebook takes its results along, and leaves none behind", async () => {
  const source = makeSource(counting(10));
  await runSource(source);
  const renamed = { ...source, path: path.join(path.dirname(source.path), "renamed.mll") };
  moveResults(source.path, renamed.path);
  moveResults(renamed.path, renamed.path);
  expect((await runSource(renamed)).computed).toEqual([]);
  expect(fs.existsSync(`${source.path}.results`)).toBe(false);
});

test("a result that cannot be stored is still up to date in the process that computed it", async () => {
  const source = makeSource(counting(10), { files: { "test.mll.results": "A file in the folder's place." } });
  expect((await runSource(source)).notices).toHaveLength(1);
  expect((await session.status(source)).cards.map(({ state }) => state)).toEqual(["fresh", "fresh"]);
});
