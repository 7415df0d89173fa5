import path from "node:path";
import { expect, test } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { makeSource, root, runCards } from "../support/notebook.ts";
import { readTable } from "../support/tables.ts";

const FIRST = 2n ** 60n;
const table = (offset) =>
  `event,x,tag,weight\n${Array.from({ length: 300 }, (_, row) => `${FIRST + BigInt(offset + row)},${offset + row},t${row % 2},2`).join("\n")}\n`;
const files = { "a.csv": table(0), "b.csv": table(1000), "s.csv": table(2000) };
const cards = `selection: odd
define: {both: [x, 2 * x], high: x > 100}
cut: x % 2 == 1
---
sample: background
selection: odd
weight: weight
processes: {a: {file: a.csv}, b: {file: b.csv, weight: 3}}
---
sample: signal
file: s.csv
yield: 30
keep: [event]
---
classifier: c
signal: signal
background: background
score: x
keep: [event, tag]`.replace("[x, 2 * x]", "'[x, 2 * x]'");

async function exported(text, name) {
  const [source, session] = [makeSource(text, { files }), new Session({ threads: 2 })];
  const file = path.join(path.dirname(source.path), "out.parquet");
  await session.writeArtifact(source, name, "parquet", file).finally(() => session.close());
  return readTable(file);
}

test("a selected sample is written with its weights, lists, text and exact integers", async () => {
  const x = [0, 1000].flatMap((offset) => Array.from({ length: 150 }, (_, row) => offset + 2 * row + 1));
  expect(await exported(cards, "background")).toEqual({
    sample: x.map((own) => (own < 1000 ? "a" : "b")),
    weight: x.map((own) => (own < 1000 ? 2 : 6)),
    event: x.map((own) => FIRST + BigInt(own)),
    x,
    tag: x.map(() => "t1"),
    kept_weight: x.map(() => 2),
    both: x.map((own) => [own, 2 * own]),
    high: x.map((own) => Number(own > 100)),
  });
  expect(Object.keys(await exported(cards, "signal"))).toEqual(["sample", "weight", "event"]);
  expect((await exported(cards.replace("x % 2 == 1", "x < 0"), "background")).x).toEqual([]);
});

test("the fields of objects are written as lists", async () => {
  const file = JSON.stringify(path.join(root, "test/events/formats/root/fixtures/vectors.root"));
  const text = `{sample: s, file: ${file}, tree: split, define: {some: "threes[threes.py > 2]"}, keep: [some.py]}`;
  expect((await exported(text, "s"))["some.py"]).toEqual([[], [], [3], [3, 4], [], []]);
});

test("scored events carry the columns that are asked for, row by row", async () => {
  const { event, x, tag } = await exported(cards, "c");
  expect(event).toEqual(x.map((own) => FIRST + BigInt(own)));
  expect(tag).toEqual(x.map((own) => `t${own % 2}`));
  await expect(runCards(cards.replace("[event, tag]", "[evnt]"), { files })).rejects.toThrow(/Did you mean "event"/);
});
