import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { clearResults, copyResults } from "../../src/notebook/store.ts";
import { makeFolder, makeSource, runSource } from "../support/notebook.ts";

const CARDS = `parameters: {luminosity: 10 /fb, events: 20}
---
sample: s
generate: {events: 2000, gaussian: {mean: 1, dim: 1}}
yield: $events
---
sample: b1
file: b.csv
cross_section: 10 fb
---
sample: b2
generate: {events: 2000, gaussian: {mean: -1, dim: 1}}
cross_section: 30 fb
---
classifier: c
signal: s
background: [b1, b2]
features: [x1]
method: trees
---
likelihood: l
classifier: c
---
limit: mu
likelihood: l
`;
const TABLE = `x1\n${Array.from({ length: 1000 }, (_, i) => 2 * Math.sin(i)).join("\n")}\n`;
let original: string;

beforeAll(async () => {
  original = makeFolder({ "b.csv": TABLE });
  expect((await runSource(makeSource(CARDS, { folder: original }))).problems).toEqual([]);
});

/** The notebook after a run, saved under another name. */
function finished(cards = CARDS, options = {}) {
  const source = makeSource(cards, { files: { "b.csv": TABLE }, ...options });
  copyResults(path.join(original, "test.mll"), source.path);
  return source;
}

async function notFresh(source) {
  const { cards } = await new Session().status(source);
  return Object.fromEntries(
    cards.filter(({ state }) => state !== "fresh").map((card) => [card.name, card.reason ?? card.state]),
  );
}

test("a rerun, of a copy too, computes nothing", async () => {
  expect((await runSource(finished())).computed).toEqual([]);
});

test("comments, spacing and the order of cards change nothing", async () => {
  const reordered = CARDS.split("---\n").reverse().join("--- # next\n\n").replace("[x1]", "[ x1 ]");
  expect(await notFresh(finished(reordered))).toEqual({});
});

test("an edit marks the card and what depends on it, and undo brings the result back", async () => {
  const edited = finished(CARDS.replace("classifier: c\n---\nlimit", "classifier: c\ndensity: {bins: 5}\n---\nlimit"));
  expect(await notFresh(edited)).toEqual({ l: "its card was edited", mu: '"l" changed' });
  expect((await runSource(edited)).computed).toEqual(["l", "mu"]);
  expect(await notFresh({ ...edited, cells: [CARDS] })).toEqual({});
});

test("a class's yield and the luminosity leave the classifier fresh", async () => {
  expect(Object.keys(await notFresh(finished(CARDS.replace("events: 20}", "events: 30}"))))).toEqual(["s", "l", "mu"]);
  const brighter = await notFresh(finished(CARDS.replace("10 /fb", "37 /fb")));
  expect(brighter).toMatchObject({ b1: "the luminosity changed" });
  expect(brighter).not.toHaveProperty("c");
});

test("the mix of backgrounds does not", async () => {
  expect(await notFresh(finished(CARDS.replace("30 fb", "40 fb")))).toHaveProperty("c");
});

test("a data file counts by its contents", async () => {
  const source = finished();
  fs.utimesSync(path.join(path.dirname(source.path), "b.csv"), 1, 1);
  expect(await notFresh(source)).toEqual({});
  fs.appendFileSync(path.join(path.dirname(source.path), "b.csv"), "0.5\n");
  expect(await notFresh(source)).toMatchObject({ b1: "b.csv changed", c: '"b1" changed' });
});

test("the seed marks everything, and labels nothing", async () => {
  expect(new Set(Object.values(await notFresh(finished(CARDS, { seed: 5 }))))).toEqual(new Set(["the seed changed"]));
  expect(await notFresh(finished(`${CARDS}---\nstyle: mine\nheading: Ours`))).toEqual({ mine: "new" });
});

test("running a card runs its inputs and nothing else, and clearing forgets all", async () => {
  const source = finished();
  clearResults(source.path);
  expect((await runSource(source, { names: ["c"] })).computed).toEqual(["s", "b1", "b2", "c"]);
  expect(await notFresh(source)).toEqual({ l: "new", mu: "new" });
});
