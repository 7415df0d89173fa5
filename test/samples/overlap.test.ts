import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { requireSeparateChannels, requireSeparateSamples } from "../../src/samples/overlap.ts";
import { runCards } from "../support/notebook.ts";
import { makeSamples } from "../support/samples.ts";

const table = "x,w\n1,1\n2,2\n3,1\n4,4\n";
const files = {
  "a.csv": table,
  "copy.csv": table,
  "b.csv": "x,w\n5,1\n",
  "again.root": fs.readFileSync(new URL("fixtures/nano-no-events.root", import.meta.url)),
};
const a = { file: "a.csv", yield: 5 };

async function add(specs) {
  const { p, q, work } = await makeSamples(specs, { files });
  await requireSeparateSamples([p, q], work);
}

test.each([
  [1, { p: a, q: { from: "p", cut: "x > 3", weight: 2, yield: 9 } }],
  [2, { p: { ...a, cut: "x < 4" }, q: { file: "a.csv", cut: "x > 1", weight: "w", crossSectionFb: 1 } }],
  [4, { p: a, q: { ...a, file: ["b.csv", "copy.csv"] } }],
  [3, { p: { file: "data-1.root" }, q: { file: "data-1.root", tree: "Events" } }],
  [3, { p: { file: "delphes.root" }, q: { file: "delphes.root", tree: "Delphes" } }],
  [1, { again: { ...a, reuse: true }, p: { from: "again" }, q: { from: "again", cut: "x > 3" } }],
])("%i shared events are found in %j", (count, specs) =>
  expect(add(specs)).rejects.toThrow(new RegExp(`"p" and "q" share ${count} event.*reuse: true`)),
);

test.each([
  { p: { ...a, cut: "x < 3" }, q: { ...a, file: "copy.csv", cut: "x >= 3" } },
  { p: { ...a, weight: "x < 3" }, q: { ...a, weight: "w * (x >= 3)" } },
  { p: a, q: { ...a, reuse: true } },
  { p: { ...a, reuse: true }, q: { from: "p", reuse: true } },
  { p: { file: "ntuple.root", tree: "nominal" }, q: { file: "ntuple.root", tree: "sums" } },
])("%j may be added", (specs) => expect(add(specs)).resolves.toBeUndefined());

test("one shared event among a million is found, and ids that are equal by chance are not taken for one", async () => {
  const { all, low, high, work } = await makeSamples({
    all: { generate: { events: 1e6, gaussian: {} } },
    low: { from: "all", cut: "x1 < 0" },
    high: { from: "all", cut: "x1 >= 0" },
  });
  const lowIds = new Set((await low.load([], work)).ids);
  expect((await high.load([], work)).ids.some((id) => lowIds.has(id))).toBe(true);
  await requireSeparateSamples([low, high], work);
  const highest = (await low.load(["x1"], work)).values[0].reduce((most, x) => Math.max(most, x));
  const channels = [low, all].map((sample) => ({ name: sample.name, samples: [{ sample }] }));
  channels[1].samples[0].cut = `x1 >= ${highest}`;
  await expect(requireSeparateChannels(channels, work)).rejects.toThrow(/share 1 event of "all"/);
});

test("the count is that of the rows which pass both cuts", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.boolean(), fc.boolean()), { maxLength: 30 }), async (rows) => {
      const files = { "r.csv": ["i,j", "1,0", "0,1", ...rows.map((row) => row.map(Number)), ""].join("\n") };
      const { p, q, work } = await makeSamples(
        { p: { file: "r.csv", cut: "i" }, q: { file: "r.csv", cut: "j" } },
        { files },
      );
      const found = await requireSeparateSamples([p, q], work).catch(({ message }) => /share (\d+)/.exec(message)[1]);
      expect(Number(found ?? 0)).toBe(rows.filter(([i, j]) => i && j).length);
    }),
    { seed: 1, numRuns: 30 },
  ));

test.each([
  [/copy\.csv is a copy of a\.csv/, { s: { file: ["a.csv", "b.csv", "copy.csv"] } }],
  [/again\.root is a copy/, { s: { file: ["nano-skim.root", "nano-no-events.root", "again.root"] } }],
  [/"p" and "q" share 4 events/, { p: a, q: a, s: { from: ["p", "q"] } }],
  [
    /observed events can count only once/,
    { p: { file: "a.csv" }, q: { file: "a.csv", reuse: true }, s: { from: ["p", "q"], isObserved: true } },
  ],
])("a sample is refused with %s", async (message, specs) => {
  const { s, work } = await makeSamples(specs, { files });
  await expect(s.load([], work)).rejects.toThrow(message);
});

const SAMPLES = `
{sample: s, generate: {events: 500, gaussian: {mean: 1}}, define: {x: x1}, yield: 5}
---
{sample: b, generate: {events: 500, gaussian: {}}, define: {x: x1}, yield: 50}
---
{sample: tail, from: b, cut: x > 1}
---
`;

test.each([
  "{classifier: c, signal: s, background: [b, tail], score: x}",
  "{classifier: c, signal: [tail, b], background: s, score: x}",
  "{histogram: h, of: x, background: [b, tail]}",
])("%s is refused", (card) => expect(runCards(SAMPLES + card)).rejects.toThrow(/counted twice/));

test("samples that are drawn side by side may share events", async () => {
  const { h } = await runCards(`${SAMPLES}{histogram: h, of: x, background: b, signal: [b, tail]}`);
  expect(h.signal).toHaveLength(2);
});

test("one simulation may stand for two runs, and one set of data may not", async () => {
  const region = (n) => `{classifier: c${n}, signal: s${n}, background: b${n}, score: x}
---
{likelihood: l${n}, classifier: c${n}, observed: d${n}}
---
`;
  const runs = (file) =>
    runCards(
      `${SAMPLES}{sample: s2, from: s, reuse: true}
---
{sample: b2, from: b, reuse: true}
---
{sample: d, file: a.csv}
---
{sample: d2, file: ${file}, reuse: true}
---
${["", "2"].map(region).join("")}
{likelihood: both, combine: [l, l2]}`,
      { files },
    );
  expect((await runs("b.csv")).both.backgroundYield).toBeCloseTo(100, 6);
  await expect(runs("copy.csv")).rejects.toThrow(/"l" and "l2" share 4 events .* only once/);
});
