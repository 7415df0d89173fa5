import { afterEach, expect, test, vi } from "vitest";
import { defineReducer } from "../../src/events/reducer.ts";
import { InputError } from "../../src/runtime/errors.ts";
import { sharedArray } from "../../src/runtime/shared-array.ts";
import { keepsReduced } from "../../src/samples/selection-reader.ts";
import { lhe, makeSamples } from "../support/samples.ts";

vi.mock("../../src/samples/selection-reader.ts", { spy: true });
afterEach(() => vi.mocked(keepsReduced).mockReset());

const listing = defineReducer("listing", {
  start: () => [],
  add(blocks, { values, lengths, attached, ...block }, refused) {
    if (refused) throw new InputError(refused);
    const plain = (arrays) => arrays.map((own) => own && [...own].join());
    blocks.push({ ...block, values: plain(values), lengths: plain(lengths), attached: plain(attached) });
  },
  merge: (total, next) => [...total, ...next],
});

/** Treats a sample as too large for its columns to be kept. */
function streamed(sample) {
  vi.mocked(keepsReduced).mockReturnValue(false);
  return sample;
}

const files = { "a.lhe": lhe([1, -2, 3, 4], 1.5), "b.lhe": lhe([2, 5], 3.5), "c.csv": "x1,w\n1,2\n-1,3\n2,4\n" };
const specs = {
  drawn: { generate: { events: 150_000, gaussian: { mean: [0, 0] } }, cut: "x1 > 0", weight: "1 + x2**2", yield: 7 },
  table: { file: "c.csv", weight: "w", cut: "x1 > 0" },
  both: { from: ["drawn", "table"] },
  runs: { file: "a.lhe", cut: "weight > 0" },
};

test.each([
  ["both", ["x1", "2 * x1"], undefined],
  ["both", ["x1"], { x1: "x1 - 1.5" }],
  ["runs", ["particles.mass", "weight"], undefined],
])("blocks of %s hold the loaded events, whether streamed or kept", async (name, expressions, shifts) => {
  const found = [];
  for (const prepare of [(sample) => sample, streamed]) {
    const { work, [name]: sample } = await makeSamples(specs, { files });
    const { count, weights, ids, values } = await sample.load(expressions.slice(-1), work, shifts);
    const places = sharedArray(Float32Array, count);
    places.set([...places.keys()]);
    const blocks = await prepare(sample).reduce(listing, undefined, { expressions, shifts, attached: [places] }, work);
    expect(blocks.map((block) => block.weights.join()).join()).toBe(weights.join());
    expect(blocks.map((block) => block.ids.join()).join()).toBe(ids.join());
    expect(blocks.map((block) => block.values.at(-1)).join()).toBe(values[0].join());
    expect(blocks.map((block) => block.attached[0]).join()).toBe(places.join());
    found.push(blocks.map(({ count, member, values, lengths }) => [count, member, values, lengths]));
  }
  expect(found[1]).toEqual(found[0]);
});

test("those who ask together share one pass, and a fault is only its owner's", async () => {
  const { work, passes, table } = await makeSamples(specs, { files });
  await streamed(table).expectedYield(work);
  const ask = (expression, refused, shifts) =>
    table.reduce(listing, refused, { expressions: [expression], shifts }, work);
  let reads = 0;
  const map = work.threads.map.bind(work.threads);
  work.threads.map = (...given) => ++reads && map(...given);
  const [plain, shifted] = await Promise.all([ask("x1"), ask("x1", undefined, { x1: "-x1" }), ask("w")]);
  expect([reads, plain[0].values, shifted[0].values, passes.at(-1)]).toEqual([1, ["1,2"], ["1"], "Reading table"]);
  const outcomes = await Promise.allSettled([ask("x1"), ask("x1", "No."), ask("w")]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});
