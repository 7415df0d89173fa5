import { describe, expect, test } from "vitest";
import { normalCdf, normalTail } from "../../src/numerics/normal.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { keyOf } from "../../src/runtime/hash.ts";
import { makeSamples } from "../support/samples.ts";

const files = { "a.csv": "x,w\n1,1\n2,2\n3,1\n4,4\n" };
const plan = (specs, options) => makeSamples(specs, { files, ...options });

const EVENTS = 40_000;
const generated = (shape, keys) => ({ generate: { events: EVENTS, ...shape }, ...keys });
const meanOf = (values) => sum(values) / values.length;
/** Four standard errors of a mean of values with this spread. */
const expectMean = (values, mean, spread) =>
  expect(Math.abs(meanOf(values) - mean)).toBeLessThan((4 * spread) / Math.sqrt(values.length));
const expectShare = (passes, share) => expectMean(passes, share, Math.sqrt(share * (1 - share)));
const logNormal = (x) => -(x * x + Math.log(2 * Math.PI)) / 2;

describe("generators", () => {
  test("a Gaussian has its mean, covariance and density", async () => {
    const covariance = [
      [4, -1],
      [-1, 1],
    ];
    const { s, work } = await plan({ s: generated({ gaussian: { mean: [1, 0], covariance } }) });
    const { values } = await s.load(["x1", "(x1 - 1)**2", "(x1 - 1) * x2", "x2**2"], work);
    expectMean(values[0], 1, 2);
    expectMean(values[1], 4, 4 * Math.SQRT2);
    expectMean(values[2], -1, Math.sqrt(5));
    expectMean(values[3], 1, Math.SQRT2);
    const [log] = await s.logDensity([Float64Array.of(2), Float64Array.of(1)], work);
    expect(log).toBeCloseTo(-7 / 6 - Math.log(2 * Math.PI * Math.sqrt(3)), 12);
  });

  test("a mixture's weights are shares, and its density holds far in the tail", async () => {
    const mixture = [
      { weight: 1, gaussian: { mean: -10 } },
      { weight: 3, gaussian: { mean: 10 } },
    ];
    const { s, work } = await plan({ s: generated({ mixture }) });
    expectShare((await s.load(["x1 > 0"], work)).values[0], 0.75);
    expect((await s.logDensity([Float64Array.of(110)], work))[0]).toBeCloseTo(Math.log(0.75) + logNormal(100), 9);
  });

  test.each([
    ["exp(-x1)", [0, 1000], "x1 < 0.1", 1 - Math.exp(-0.1), 2, -2],
    ["1 / sqrt(x1)", [0, 1], "x1 < 1e-2", 0.1, 0.25, 0],
    ["1 / (1e-6 + (x1 - 90)**2)", [0, 5000], "abs(x1 - 90) < 1e-3", 0.5, 90, Math.log(1e3 / Math.PI)],
  ])("the density %s is drawn right", async (density, range, region, share, point, log) => {
    const { s, work } = await plan({ s: generated({ density, range }) });
    expectShare((await s.load([region], work)).values[0], share);
    expect([...(await s.logDensity([Float64Array.of(point, -1)], work))]).toEqual([expect.closeTo(log, 4), -Infinity]);
  });

  test("the density follows cuts, weights and from", async () => {
    const { both, work } = await plan({
      left: generated({ gaussian: {} }, { cut: "x1 < 0", yield: 1 }),
      right: generated({ gaussian: {} }, { cut: "x1 > 0", weight: "x1**2", yield: 3 }),
      both: { from: ["left", "right"], cut: "x1 > -1" },
    });
    const total = 2 * (normalCdf(0) - normalTail(1)) + 3;
    const logs = await both.logDensity([Float64Array.of(-2, -0.5, 2)], work);
    expect(logs[0]).toBe(-Infinity);
    // The normalisation is estimated from weights x1² on half the line, whose spread is √5 times their mean.
    const tolerance = (4 * Math.sqrt(5)) / Math.sqrt(EVENTS);
    expect(Math.abs(logs[1] - logNormal(0.5) - Math.log(2 / total))).toBeLessThan(tolerance);
    expect(Math.abs(logs[2] - logNormal(2) - Math.log((3 * 2 * 4) / total))).toBeLessThan(tolerance);
  });

  test("samples of other names, and redrawn ones, are independent and keep their yield", async () => {
    const settings = generated({ gaussian: {} }, { weight: 0.5 });
    const { a, b, work } = await plan({ a: settings, b: settings });
    const fresh = a.redraw(1, 2);
    const [first, ...others] = await Promise.all([a, b, fresh].map((sample) => sample.load(["x1"], work)));
    for (const other of others)
      expectMean(
        first.values[0].map((x, event) => x * other.values[0][event]),
        0,
        1,
      );
    expect([others[1].count, await fresh.expectedYield(work)]).toEqual([2 * EVENTS, EVENTS / 2]);
  });
});

test("an event keeps its id under any cut or weight, and ids fill folds evenly", async () => {
  const { all, some, work } = await plan({
    all: generated({ gaussian: {} }),
    some: { from: "all", cut: "x1 > 1", weight: 2 },
  });
  const [whole, part] = [await all.load(["x1"], work), await some.load([], work)];
  expect([...part.ids]).toEqual([...whole.ids.filter((_, event) => whole.values[0][event] > 1)]);
  expectShare(
    Float64Array.from(whole.ids, (id) => id % 5 === 0),
    0.2,
  );
});

test("the shape ignores the luminosity and the total yield, but not the mix", async () => {
  const shapeOf = async (one, two, invFb) => {
    const parts = {
      one: { file: "a.csv", crossSectionFb: one },
      two: { file: "a.csv", weight: "w", yield: two },
    };
    return (await plan({ ...parts, both: { from: ["one", "two"] } }, { invFb })).both.shapeKey;
  };
  const shape = await shapeOf(0.1, 0.7, 1);
  expect([await shapeOf(0.1, 0.7, 139), await shapeOf(0.3, 2.1, 1)]).toEqual([shape, shape]);
  expect(await shapeOf(0.2, 0.7, 1)).not.toBe(shape);
});

test("a shift comes before define and cut, and changes the yield", async () => {
  const { s, work } = await plan({
    s: { file: "a.csv", define: { y: "2 * x" }, cut: "y > 5", weight: "w", yield: 10 },
  });
  const shifted = await s.load(["y"], work, { x: "x + 1" });
  expect([...shifted.values[0]]).toEqual([6, 8, 10]);
  expect(s.scale * sum(shifted.weights)).toBeCloseTo(14, 12);
  expect([...(await s.load(["y"], work, { y: "y - 1" })).values[0]]).toEqual([7]);
  expect(() => s.checkShifts({ z: "x" })).toThrow(/no column "z"/);
});

test("events read straight into their arrays are those read through a cut, in the file's precision", async () => {
  const file = ["data/zprime/zprime_6000.parquet", "data/zprime/zprime_7000.parquet"];
  const { all, cut, work } = await plan({ all: { file }, cut: { file, cut: "pt1 > 0" } });
  const [direct, copied] = [await all.load(["pt1", "pt1 / 3"], work), await cut.load(["pt1", "pt1 / 3"], work)];
  const bytesOf = ({ ids, values }) =>
    [ids, ...values].map((array) => keyOf(Buffer.from(array.buffer).toString("hex")));
  expect(bytesOf(direct)).toEqual(bytesOf(copied));
  expect(direct.values.map((values) => values.BYTES_PER_ELEMENT)).toEqual([4, 8]);
});

test("one pass over a file serves its yield, the samples joined from it, and all that was checked", async () => {
  const { s, joined, work, passes } = await plan({
    s: { file: "a.csv", weight: "w", cut: "x > 1" },
    joined: { from: "s" },
  });
  joined.checkExpression("x + 1");
  s.checkExpression("x");
  await s.expectedYield(work);
  await joined.load(["x+1"], work);
  const { values } = await s.load(["x + 1", "x"], work);
  expect([passes.length, values[1].buffer instanceof SharedArrayBuffer]).toEqual([1, true]);
});

test("a shifted sample is keyed by what its shift computes", async () => {
  const shifted = async (jes, expression = "x + jes") => {
    const { s, work } = await plan({ s: { file: "a.csv", define: { jes }, cut: "x > 2.5", weight: "w" } });
    const sample = s.shifted({ x: expression });
    return { key: sample.shapeKeyFor([]), events: await sample.expectedYield(work) };
  };
  const [small, large, spelt] = [await shifted("0.1"), await shifted("1"), await shifted("0.1", "x + 0.1")];
  expect([small.events, large.events]).toEqual([5, 7]);
  expect([large.key === small.key, spelt.key === small.key]).toEqual([false, true]);
});
