import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { combineModels } from "../../src/statistics/combine.ts";
import { diagnose } from "../../src/statistics/diagnostics.ts";
import { Experiment } from "../../src/statistics/experiment.ts";
import { NegativeLogLikelihood } from "../../src/statistics/profile/likelihood.ts";
import { readWorkspace } from "../../src/statistics/pyhf/read.ts";
import frozen from "./fixtures/pyhf.json";
import { asimovDiscovery, asimovExclusion, counting, expectNear, limit, significance } from "./models.ts";

const everyModifier = readWorkspace(JSON.stringify(frozen.imported.everyModifier.workspace));
const between = (min, max) => fc.integer({ min: 0, max: 1000 }).map((step) => min + ((max - min) * step) / 1000);
const list = (values, length) => fc.array(values, { minLength: length, maxLength: length });

describe("the likelihood", () => {
  test("has the gradient of its value, for every modifier", () => {
    const likelihood = new NegativeLogLikelihood(everyModifier);
    const { parameters } = likelihood.layout;
    const point = fc.tuple(
      ...parameters.map(({ initial }) => (initial === 0 ? between(-2.5, 2.5) : between(0.5, 1.5))),
    );
    const property = fc.property(point, list(fc.nat(60), 8), (values, counts) => {
      likelihood.data = likelihood.expected(likelihood.initial(0));
      likelihood.data.set(counts);
      const [x, gradient] = [Float64Array.from(values), new Float64Array(values.length)];
      const at = (index, step) => likelihood.value(x.with(index, x[index] + step), gradient);
      const differences = x.map((_, index) => (at(index, 1e-5) - at(index, -1e-5)) / 2e-5);
      at(0, 0);
      for (const [index, slope] of differences.entries()) expect(gradient[index]).toBeCloseTo(slope, 3);
    });
    fc.assert(property, { seed: 1 });
  });

  test("is the same whether bin factors are solved in their bins or left to the minimiser", () => {
    const type = fc.constantFrom("shapesys", "staterror");
    const bins = (values) => list(values, 3);
    const inputs = [bins(between(0.1, 30)), bins(between(0.02, 0.9)), bins(fc.nat(40)), type, type, between(0, 3)];
    const property = fc.property(...inputs, (background, errors, observed, first, second, mu) => {
      const onBackground = [{ name: "b", type: first, errors: errors.map((error, bin) => error * background[bin]) }];
      const onSignal = [{ name: "s", type: second, errors: [0.3, 1, 4] }];
      const model = counting({ signal: [2, 5, 9], background, observed, onBackground, onSignal });
      const wide = { bounds: observed.map(() => [0, 1e6]) };
      const [solved, minimised] = [model, { ...model, parameters: { b: wide, s: wide } }].map((each) =>
        Experiment.of(each),
      );
      expect([solved, minimised].map(({ layout }) => layout.parameters.length)).toEqual([1, 7]);
      expect(solved.observed.at(mu).value).toBeCloseTo(minimised.observed.at(mu).value, 5);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test.each([
    [10, 100, 5],
    [40, 20, 12],
    [3e4, 1e9, 1e4],
  ])("gives Cowan's discovery significance for s = %f, b = %f ± %f", (s, b, error) => {
    const v = error ** 2;
    const q =
      2 * ((s + b) * Math.log1p((s * b) / (b * b + (s + b) * v)) - ((b * b) / v) * Math.log1p((v * s) / (b * (b + v))));
    expectNear(asimovDiscovery(counting({ signal: [s], background: [b], errors: [error] }), 1), Math.sqrt(q), 1e-6);
  });

  test("profiles a rate however weak the signal is", () => {
    const onBackground = [{ name: "rate", type: "normsys", up: 1.01, down: 1 / 1.01 }];
    const z = asimovExclusion(counting({ signal: [1e-4], background: [1e4], onBackground }), 1);
    expectNear(z, 1e-4 / Math.hypot(100, 1e4 * Math.log(1.01)), 1e-4);
  });

  test("refuses more shared parameters than its Hessian can hold", () => {
    const many = Array(2500).fill(1);
    const model = counting({ signal: many, background: many, onBackground: [{ name: "free", type: "shapefactor" }] });
    expect(() => Experiment.of(model)).toThrow(/2,501 fitted parameters is past the limit/);
  });

  test("counts a mean that a variation drives below zero as zero", async () => {
    const varied = (down) => ({
      signal: [5, 0],
      background: [100, 0.01],
      observed: [60, 0],
      onBackground: [{ name: "shape", type: "histosys", up: [110, 0.02], down: [90, down] }],
    });
    const [slightly, far] = await Promise.all(
      [0, -50].map((down) => limit(counting(varied(down)), { method: "asymptotic" })),
    );
    expectNear(far.observed, slightly.observed, 0.005);
  });
});

describe("the best fit", () => {
  test.each([130, 80])("to %i events has the Poisson interval", async (count) => {
    const { observed } = await significance(counting({ signal: [10], background: [100], observed: [count] }));
    expectNear(observed.mu, (count - 100) / 10, 1e-5);
    const q = (mu) => 2 * (100 + 10 * mu - count - count * Math.log((100 + 10 * mu) / count));
    expectNear(observed.interval.map(q), [1, 1], 1e-4);
    for (const point of observed.profile) expect(point.q).toBeCloseTo(q(point.mu), 6);
  });

  test("to no events stops where none is expected", async () => {
    const { observed } = await significance(counting({ signal: [2], background: [3], observed: [0] }));
    expectNear([observed.mu, ...observed.interval], [-1.5, -1.5, -1.25], 1e-5);
    expect(observed.discovery).toBe(0);
  });

  test("ranks impacts, and errors are propagated", () => {
    const rate = (name, by) => ({ name, type: "normsys", up: 1 + by, down: 1 - by });
    const onBackground = [rate("small", 0.001), rate("large", 0.004)];
    const model = counting({ signal: [1e3], background: [1e6], errors: [2e3], observed: [1.002e6], onBackground });
    const { mu, pulls, channels } = diagnose(model);
    expectNear(mu, 2, 1e-4);
    expect(pulls.map(({ name }) => name)).toEqual(["large", "error[0]", "small"]);
    // One bin measures μ alone, so it constrains nothing, and the fitted total has the error of the count.
    expectNear(
      pulls.map(({ impact }) => impact.up),
      [-4, -2, -1],
      1e-3,
    );
    expectNear(
      pulls.map(({ constraint }) => constraint),
      [1, 1, 1],
      1e-3,
    );
    expectNear(channels[0].errors, [Math.sqrt(1.002e6)], 1e-3);
  });
});

describe("a combination", () => {
  const part = (name, systematic) => ({
    name,
    model: counting({
      signal: [30],
      background: [400],
      errors: [10],
      onBackground: [{ name: systematic, type: "normsys", up: 1.1, down: 0.9 }],
    }),
  });

  test("adds the q of channels with nothing in common", () => {
    const alone = asimovExclusion(part("ee", "a").model, 1);
    expectNear(asimovExclusion(combineModels([part("ee", "a"), part("mm", "b")]), 1), Math.SQRT2 * alone, 1e-6);
  });

  test("shares a systematic by its name, but never a statistical error", () => {
    const doubled = counting({
      signal: [60],
      background: [800],
      errors: [10 * Math.SQRT2],
      onBackground: [{ name: "a", type: "normsys", up: 1.1, down: 0.9 }],
    });
    expectNear(
      asimovExclusion(combineModels([part("ee", "a"), part("mm", "a")]), 1),
      asimovExclusion(doubled, 1),
      1e-6,
    );
  });

  test("refuses a likelihood twice, clashing settings, and data in only some channels", async () => {
    expect(() => combineModels([part("ee", "a"), part("ee", "a")])).toThrow(/"ee" is combined twice/);
    const other = { ...everyModifier, parameters: { lumi: { auxdata: [1], sigmas: [0.1] } } };
    const first = { name: "first", model: everyModifier };
    expect(() => combineModels([first, { name: "second", model: other }])).toThrow(/"lumi" but differ in its "sigmas"/);
    await expect(limit(combineModels([first, part("ee", "a")]))).rejects.toThrow(/"counts" has none/);
  });
});
