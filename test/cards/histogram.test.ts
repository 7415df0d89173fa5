import { expect, test } from "vitest";
import { histogramCard } from "../../src/cards/histogram/card.ts";
import { runCards } from "../support/notebook.ts";

const files = { "a.csv": "x,y,w\n0.5,1,1\n1.5,1,2\n1.7,2,-1\n9,3,4\n,3,8\n" };
const SAMPLES = `
{sample: b, file: a.csv, weight: w}
---
{sample: c, file: a.csv, yield: 50, reuse: true}
---
{sample: s, file: a.csv, yield: 0.05}
---
{sample: data, file: a.csv}
---
`;
const fill = async (keys) => (await runCards(`${SAMPLES}{histogram: h, ${keys}}`, { files })).h;

test("bins hold expected events, and what they leave out is counted", async () => {
  const { background } = await fill("of: x, background: [b, c], bins: 2, range: [0, 2]");
  expect(background[0]).toEqual({
    name: "b",
    values: [1, 1],
    errors: [1, Math.sqrt(5)],
    below: 0,
    above: 4,
    missing: 8,
  });
  expect(background[1].values).toEqual([10, 20]);
  expect((await fill("of: x, background: b, bins: [0, 1, 2], overflow: true")).background[0].values).toEqual([1, 5]);
});

test("each item of a list is an entry with its event's weight, and whole numbers get a bin each", async () => {
  const { edges, background } = await fill("of: '[y, y + 1][[x, x] > 1]', background: b");
  expect([edges, background[0].values]).toEqual([
    [0.5, 1.5, 2.5, 3.5, 4.5],
    [2, 1, 3, 4],
  ]);
});

test("observed counts have Garwood's intervals, and a ratio to the stack", async () => {
  const result = await fill("of: x, background: c, signal: s, observed: data, bins: 3, range: [0, 3]");
  const close = (values) => values.map((value) => expect.closeTo(value, 3));
  expect(result.observed.low).toEqual(close([0.1728, 0.7082, 0]));
  expect(result.observed.high).toEqual(close([3.2995, 4.6379, 1.841]));
  const [plot] = histogramCard.report(result).plots;
  expect(plot.lower.layers.at(-1).y).toEqual([0.1, 0.1, Number.NaN]);
  expect(plot.y.log).toBe(true);
});

test("samples without yields are drawn as shapes, and are not stacked with those that have one", async () => {
  expect((await fill("of: y, signal: data")).signal[0].values).toEqual([0.4, 0.2, 0.4]);
  await expect(fill("of: y, background: [b, data]")).rejects.toThrow(/no normalisation/);
});

test.each([
  ["of: x", /Name the samples/],
  ["of: z, signal: s", /no column "z"/],
  ["of: x, signal: s, bins: [1, 0]", /above the last/],
  ["of: x, signal: s, range: [0, 1], log_x: true", /above zero/],
  ["of: x * nan, signal: s", /no finite value/],
])("refuses %s", (keys, message) => expect(fill(keys)).rejects.toThrow(message));
