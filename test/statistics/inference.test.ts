import { describe, expect, test } from "vitest";
import { logPoisson } from "../../src/numerics/gamma.ts";
import { normalCdf, normalQuantile } from "../../src/numerics/normal.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { counting, expectNear, limit, significance } from "./models.ts";
import { bisect, bruteForce, onOff, poisson, twoBins } from "./poisson-sums.ts";

const SHARES = [-2, -1, 0, 1, 2].map(normalCdf);
const asymptotic = { method: "asymptotic" };
const atMost = (count, mean) => Array.from({ length: count + 1 }, (_, k) => poisson(k, mean)).reduce((a, b) => a + b);
const poissonLimit = (count, b) => bisect((s) => 0.05 - atMost(count, b + s) / atMost(count, b), 0, 400);

/** Sixty bins whose background falls from hundreds of events to almost none. */
const background = Array.from({ length: 60 }, (_, bin) => 200 * Math.exp(-bin / 6));
const spectrum = { background, signal: background.map((_, bin) => Math.exp(-(((bin - 38) / 9) ** 2))) };

describe("one bin", () => {
  test("with no background excludes 3.0 events by CLs and 1.35 by the paper's rule", async () => {
    const model = counting({ signal: [1], background: [0] });
    const { expected, paper } = await limit(model);
    expectNear([...expected, paper], [...Array(5).fill(Math.log(20)), normalQuantile(0.95) ** 2 / 2], 2e-4);
    expect((await significance(model)).discovery).toBe(Infinity);
  });

  test.each([
    [0.1, 0],
    [3.2, 5],
    [0.69, 1],
    [2, 60],
    [150, 0],
    [150, 90],
  ])("with b = %f and %i events has the Poisson limits, by sums and by toys", async (b, count) => {
    const model = counting({ signal: [1], background: [b], observed: [count] });
    const quantile = (share) => Array.from({ length: 300 }).findIndex((_, k) => atMost(k, b) >= share);
    const wanted = [...SHARES.map(quantile), count].map((each) => poissonLimit(each, b));
    const [exact, toys] = [await limit(model), await limit(model, { toys: 20_000 })];
    expect([exact.method.name, toys.method.name]).toEqual(["exact", "toys"]);
    expectNear([...exact.expected, exact.observed], wanted, 5e-4);
    [...toys.expected, toys.observed].forEach((value, index) => {
      const error = [...toys.errors.expected, toys.errors.observed][index];
      expect(Math.abs(value - wanted[index])).toBeLessThan(4 * error + 2e-3 * wanted[index]);
    });
  });

  test.each([undefined, 20_000])("has significances that count ties, with toys: %s", async (toys) => {
    const result = await significance(counting({ signal: [4], background: [0.02], observed: [9] }), { toys });
    const z = (count) => -normalQuantile([0, 1, 2, 3, 4].reduce((p, more) => p + poisson(count + more, 0.02), 0));
    expectNear(
      [result.exclusion, result.discovery, result.observed.discovery],
      [-normalQuantile(Math.exp(-4.02)), z(4), z(9)],
      3e-3,
    );
    expectNear(
      [result.paper.exclusion, result.paper.discovery],
      [8, 2 * (4 * Math.log(200) - 3.98)].map(Math.sqrt),
      1e-6,
    );
  });
});

describe("toys agree with a brute-force sum", () => {
  test.each([undefined, 50_000])("where a signal lies partly in a bin with almost no background: %s", async (toys) => {
    const [signal, background, observed] = [
      [0.85, 0.15],
      [6.3, 1e-5],
      [4, 1],
    ];
    const truth = bruteForce(twoBins(signal, background, [50, 14]), observed);
    const result = await limit(counting({ signal, background, observed }), { toys });
    expectNear(
      [...result.expected, result.observed],
      [...SHARES.map(truth.expected), truth.observed()],
      toys ? 0.01 : 1e-3,
    );
  });

  test("where the background is profiled, and its measurement drawn with each toy", async () => {
    const model = counting({ signal: [1], background: [4], errors: [Math.SQRT2], observed: [11] });
    const truth = bruteForce(onOff(2, [65, 40]), [11, 8]);
    const result = await limit(model);
    expect(result.method.name).toBe("toys");
    expectNear([...result.expected, result.observed], [...SHARES.map(truth.expected), truth.observed()], 0.015);
    const z = await significance(model, { mu: 14 });
    const wanted = [truth.medianP(14, 0), truth.medianP(0, 14), truth.p0()].map((p) => -normalQuantile(p));
    expectNear([z.exclusion, z.discovery, z.observed.discovery], wanted, 0.015);
  });
});

describe("toys", () => {
  test("reach the asymptotic values at high counts, far into the tail", async () => {
    const model = counting({ signal: [9e3, 2e4], background: [1e8, 1e6], errors: [1e4, 300] });
    const [toys, formulae] = [await significance(model, { method: "toys", toys: 5000 }), await significance(model)];
    expect(formulae.method.name).toBe("asymptotic");
    expect(formulae.exclusion).toBeGreaterThan(15);
    expectNear([toys.exclusion, toys.discovery], [formulae.exclusion, formulae.discovery], 0.005);
  });

  test("state an error that covers the spread between seeds", async () => {
    const results = await Promise.all(
      [1, 2, 3, 4, 5, 6, 7, 8].map((seed) => limit(counting(spectrum), { seed, quick: true })),
    );
    for (const band of [0, 2, 4]) {
      const mean = (of) => results.reduce((total, result) => total + of(result) / results.length, 0);
      const centre = mean(({ expected }) => expected[band]);
      const spread = Math.sqrt(mean(({ expected }) => (expected[band] - centre) ** 2));
      expect(spread / mean(({ errors }) => errors.expected[band])).toSatisfy((ratio) => ratio > 0.2 && ratio < 1.7);
    }
  });

  test("give the same limits, good to 1%, on any number of threads", async () => {
    const [one, two] = [await limit(counting(spectrum)), await limit(counting(spectrum), { threads: 2 })];
    expect(two).toEqual(one);
    for (const [band, error] of one.errors.expected.entries()) expect(error / one.expected[band]).toBeLessThan(0.01);
  });

  test("are few for a large significance, and still good to 0.3%", async () => {
    const { method, errors, exclusion, discovery } = await significance(counting(spectrum), { mu: 8 });
    expect(method.toys).toBeLessThan(5000);
    expect(Math.max(errors.exclusion / exclusion, errors.discovery / discovery)).toBeLessThan(0.004);
  });

  test("past the stated limit are refused", () =>
    expect(limit(counting(spectrum), { toys: 1e9 })).rejects.toThrow(/past the limit/));
});

describe("the choice of method", () => {
  test("goes by the counts that carry the sensitivity, not by the total", async () => {
    const withTail = (signal) =>
      limit(counting({ signal: [10, 10, signal], background: [1e6, 2e6, 0.5] }), { quick: true });
    expect((await withTail(0)).method.name).toBe("asymptotic");
    expect((await withTail(1)).method.name).toBe("toys");
  });

  test("is toys for a limit whose signal is very uncertain, whatever the counts", async () => {
    const uncertain = (up) =>
      counting({ signal: [1], background: [1e4], onSignal: [{ name: "rate", type: "normsys", up, down: 1 / up }] });
    expect((await limit(uncertain(1.05))).method.name).toBe("asymptotic");
    expect((await limit(uncertain(1.3), { quick: true })).method.name).toBe("toys");
  });

  test("is toys for a very uncertain signal among dozens of systematics too", async () => {
    const rate = (name, up) => ({ name, type: "normsys", up, down: 1 / up });
    const model = counting({
      signal: Array.from({ length: 20 }, (_, bin) => 1 + bin),
      background: Array(20).fill(1e4),
      onSignal: [rate("theory", 1.3)],
      onBackground: Array.from({ length: 40 }, (_, index) => rate(`rate${index}`, 1.001)),
    });
    const { method, warnings } = await limit(model, { quick: true });
    expect([method.name, warnings]).toEqual(["toys", []]);
  });

  test("is the sum for one count until the formulae are within a percent of it", async () => {
    const { observed } = await limit(counting({ signal: [1], background: [520], observed: [474] }));
    const terms = (mean) => Array.from({ length: 475 }, (_, count) => Math.exp(logPoisson(count, mean)));
    const wanted = bisect((s) => 0.05 - sum(terms(520 + s)) / sum(terms(520)), 0, 100);
    expectNear(observed, wanted, 5e-4);
  });

  test("is not the formulae for a small excess in a pure bin, however strong the tested signal", async () => {
    const model = counting({ signal: [1e4, 100], background: [1e4, 0.01], observed: [1e4, 1] });
    const { method, observed } = await significance(model);
    expect(method.name).not.toBe("asymptotic");
    const toys = await significance(model, { method: "toys", seed: 2 });
    expectNear(observed.discovery, toys.observed.discovery, 0.01);
  });

  test("warns where asymptotic formulae are forced on few events", async () => {
    expect((await limit(counting({ signal: [3], background: [0.01] }), asymptotic)).warnings).toHaveLength(1);
  });
});

describe("there is no search range", () => {
  const scaled = (by, extra) =>
    counting({ signal: [2 * by, 0, 5 * by], background: [30, 0, 4], observed: [33, 0, 2], ...extra });
  test.each([
    ["formulae", asymptotic, { errors: [3, 0, 1] }],
    ["sums", {}, {}],
    ["toys", { toys: 1000 }, { errors: [3, 0, 1] }],
  ])("for %s", async (_, options, extra) => {
    const limits = async (by) => {
      const { expected, observed, paper } = await limit(scaled(by, extra), options);
      return [...expected, observed, paper].map((value) => value * by);
    };
    expectNear(await limits(1e-7), await limits(1e7), 1e-4);
  });

  test.each([0.68, 0.9, 0.999999])("at the level %f", async (level) => {
    const { expected, paper } = await limit(counting({ signal: [1], background: [1e12] }), { level });
    expectNear(
      [expected[2], paper],
      [(1 + level) / 2, level].map((p) => 1e6 * normalQuantile(p)),
      2e-4,
    );
  });

  test("a negative signal is excluded before its bin's mean reaches zero", async () => {
    const { paper } = await limit(counting({ signal: [-1], background: [400] }), asymptotic);
    expectNear(2 * (-paper - 400 * Math.log(1 - paper / 400)), normalQuantile(0.95) ** 2, 1e-3);
  });
});

describe("no number is given", () => {
  const vanishing = (by) =>
    counting({
      signal: [10],
      background: [1000],
      onSignal: [{ name: "efficiency", type: "histosys", up: [10 + by], down: [10 - by] }],
    });

  test("without a signal", async () => {
    const model = counting({ signal: [0, 0], background: [5, 1] });
    expect([(await limit(model)).kind, (await significance(model)).kind]).toEqual(["noSensitivity", "noSensitivity"]);
  });

  test("if a systematic can remove the signal, and only for the bands where it can", async () => {
    expect((await limit(vanishing(8))).kind).toBe("noSensitivity");
    const { expected, warnings } = await limit(vanishing(3), asymptotic);
    expect(expected.map(Number.isFinite)).toEqual([true, true, true, true, false]);
    expect(warnings.join()).toMatch(/limits are infinite/);
  });

  test("for events where none can be", () =>
    expect(limit(counting({ signal: [1, 0], background: [1, 0], observed: [1, 2] }))).rejects.toThrow(
      /Bin 2 of "counts"/,
    ));
});
