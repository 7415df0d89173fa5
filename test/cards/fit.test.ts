import { describe, expect, test } from "vitest";
import { normalCdf } from "../../src/numerics/normal.ts";
import { sum } from "../../src/numerics/vectors.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { runCards } from "../support/notebook.ts";
import {
  cards,
  expectCalibrated,
  expectWithin,
  gaussian,
  mixtureErrors,
  normalDensity,
  slideDensities,
  slideMixture,
  slideSamples,
} from "./mixtures.ts";

const experiments = (truth, more = {}) => ({
  fit: "f",
  mixture: "mix",
  truth,
  events: 1000,
  experiments: 600,
  ...more,
});

const slideErrors = (truth, simulated, weights = ({ c }) => [c, 0.3 * (1 - c), 0.7 * (1 - c)]) =>
  mixtureErrors({ densities: slideDensities, weights, truth, simulated, events: 1000, range: [0, 5] });

test("fits with trained classifiers are unbiased, cover, and come near the Cramér-Rao bound", async () => {
  const { f } = await runCards(
    cards(slideSamples(30_000), slideMixture("trees"), experiments({ c: 0.05 }, { test: { c: 0.05 } })),
  );
  expectCalibrated(f, slideErrors({ c: 0.05 }, 30_000));
  expectWithin(f.error.statistical.c / 0.0211, 1, 0.03);
  expectWithin(f.rejected, 0.05, 4 * Math.sqrt(0.0475 / 600));
  expect(f.error.training.c).toBeGreaterThan(0);
  expect(f.error.training.c).toBeLessThan(0.3 * 0.0211);
});

test("two weights that are not linear in the parameters are fitted, alike on any number of threads", async () => {
  const components = { f0: "sin(angle)**2", f1: "b * cos(angle)**2", f2: "(1 - b) * cos(angle)**2" };
  const notebook = cards(
    slideSamples(50_000),
    { mixture: "mix", components, free: { angle: [0, 1.5], b: [0, 1] }, method: "exact" },
    experiments({ angle: 0.6, b: 0.7 }, { experiments: 300 }),
  );
  const { f } = await runCards(notebook);
  const weights = ({ angle, b }) => [Math.sin(angle) ** 2, b * Math.cos(angle) ** 2, (1 - b) * Math.cos(angle) ** 2];
  expectCalibrated(f, slideErrors({ angle: 0.6, b: 0.7 }, 50_000, weights));
  expect((await runCards(notebook, { threads: 2 })).f).toEqual(f);
});

test("a bad classifier costs precision and causes no bias", async () => {
  const mixture = `${slideMixture("trees")}trees: 2\ndepth: 1`;
  const { f } = await runCards(cards(slideSamples(30_000), mixture, experiments({ c: 0.3 })));
  // Two stumps make at least the best single cut, which keeps over half of the information.
  expectCalibrated(f, slideErrors({ c: 0.3 }, 30_000), Math.SQRT2);
});

test("with scarce simulation, the calibration error is the scatter between simulations, and intervals cover", async () => {
  const notebook = cards(slideSamples(400), slideMixture("exact"), experiments({ c: 0.3 }, { experiments: 10 }));
  const fits = [];
  for (let seed = 1; seed <= 20; seed++) fits.push((await runCards(notebook, { seed, names: ["f"] })).f);
  const { sigma, noise } = slideErrors({ c: 0.3 }, 400).c;
  const pulls = fits.map(({ bias }) => bias.c / Math.hypot(sigma / Math.sqrt(10), noise));
  expectWithin(sum(fits.map(({ error }) => error.calibration.c)) / 20 / noise, 1, 0.2);
  expectWithin(sum(pulls) / 20, 0, 4 / Math.sqrt(20));
  expectWithin(Math.sqrt(sum(pulls.map((pull) => pull ** 2)) / 20), 1, 4 / Math.sqrt(40));
  expect(sum(fits.map(({ coverage }) => coverage.c)) / 20).toBeGreaterThan(0.683 - 3 * Math.sqrt(0.22 / 40));
});

function fromFiles(signalMean, training, design) {
  const table = (mean, stream) => {
    const random = randomStream(1, stream);
    return ["x", ...Array.from({ length: 2000 }, () => mean + random.normal())].join("\n");
  };
  const notebook = cards(
    ["s", "b"].map((name) => ({ sample: name, file: `${name}.csv` })),
    { mixture: "mix", components: { s: "c", b: "1 - c" }, free: { c: [0, 1] }, features: "x", ...training },
    experiments({ c: 0.4 }, design),
  );
  return runCards(notebook, { files: { "s.csv": table(signalMean, 1), "b.csv": table(0, 0) } });
}

test("overtrained classifiers give experiments from files no power to tell equal densities apart", async () => {
  const training = { method: "trees", trees: 60, depth: 12, learning_rate: 1, early_stopping: false };
  const { f } = await fromFiles(0, training, { events: 200, experiments: 100, test: { c: 1 } });
  expect(f.rejected).toBeLessThan(0.05 + 4 * Math.sqrt(0.0475 / 100));
});

test("experiments from small files cover, and show no bias from the pool", async () => {
  const { f } = await fromFiles(1, { method: "trees" }, { events: 5000, experiments: 1000 });
  const densities = [1, 0].map((mean) => (x) => normalDensity(x, mean));
  const design = { densities, weights: ({ c }) => [c, 1 - c], truth: { c: 0.4 }, events: 5000, range: [-7, 8] };
  // Two halves of 1,000 events each differ as one sample of 500 does from the truth.
  const { sigma, noise } = mixtureErrors({ ...design, simulated: 500 }).c;
  // Each total is taken as uncertain, which these experiments' are not: 1/1000 for each of four halves.
  const stated = Math.hypot(sigma, noise);
  const spread = Math.sqrt(stated ** 2 - (0.4 * 0.6) ** 2 * (4 / 1000));
  // The halves' differences dominate, and the 254 halves are 127 independent draws of them.
  expectWithin(f.spread.c / spread, 1, 4 / Math.sqrt(2 * 127));
  expectWithin(f.coverage.c, 2 * normalCdf(stated / spread) - 1, 4 * Math.sqrt((0.72 * 0.28) / 1000 + 0.05 / 127));
  expect(f.coverage_error.c).toBeGreaterThan(Math.sqrt(0.25 / 1000));
  expect(f.pool).toBe("held out");
  expectWithin(f.bias.c, 0, noise / 4);
  expect(f.warnings.join()).toMatch(/simulation is small/);
});

describe("observed data", () => {
  const search = (fit, components = { s: "mu * yield", b: "yield" }, background = 0) =>
    cards(
      [gaussian("s", 0.5, 1e5, { yield: 400 }), gaussian("b", 0, 1e5, { yield: 1000 })],
      [gaussian("more_s", 0.5, 1e5, { yield: 600 }), gaussian("more_b", background, 1e5, { yield: 1000 })],
      { sample: "data", from: ["more_s", "more_b"] },
      { mixture: "mix", components, free: { mu: [0, 10] }, method: "exact" },
      [fit].flat().map((own) => ({ fit: "f", mixture: "mix", observed: "data", ...own })),
    );

  test("count by their weights, and their total enters where there are yields", async () => {
    const { f, shapes } = await runCards(search([{ test: { mu: 0 } }, { fit: "shapes", rate: false }]));
    expect([f.rate, shapes.rate]).toEqual([true, false]);
    expect(f.events).toBeCloseTo(1600, 6);
    expectWithin(f.best.mu, 1.5, 0.01);
    expectWithin(shapes.best.mu, 1.5, 0.1);
    // ∫ s² / (μs + b) dx = 109.3, and q = 2 ∫ (n ln(n/b) − μs) dx = 362.9.
    expectWithin((f.interval.mu[1] - f.interval.mu[0]) / 2, 109.3 ** -0.5, 0.002);
    expectWithin(f.test.q / 362.9, 1, 0.03);
    expect(shapes.error.statistical.mu).toBeGreaterThan(3 * f.error.statistical.mu);
    expect(f.warnings).toEqual([expect.stringMatching(/"data" is weighted/)]);
  });

  test("that the model cannot describe get a warning", async () => {
    const { f } = await runCards(search({}, undefined, -1));
    expect(f.warnings.join()).toMatch(/mismodelled/);
  });

  test("whose total is out of the model's reach are refused", async () => {
    await expect(runCards(search({}, { s: "mu", b: 1 }))).rejects.toThrow(/mu \* yield/);
  });
});

test.each([
  [{}, /Give `observed`/],
  [{ observed: "s", truth: { c: 0 } }, /for pseudo-experiments/],
  [{ truth: { c: 0.5 } }, /give the `events`/],
  [{ truth: {}, events: 10 }, /add c/],
  [{ truth: { c: 2 }, events: 10 }, /outside the range/],
  [{ truth: { c: -0.9 }, events: 10 }, /density is negative/],
  [{ truth: { c: 0 }, events: 10, experiments: 1e8 }, /past the limit/],
  [{ observed: "s", test: { mu: 0 } }, /not a free parameter/],
])("a faulty fit is refused (%#)", async (own, message) => {
  const notebook = cards(
    [gaussian("s", 3, 1000), gaussian("b", 0, 1000)],
    { mixture: "mix", components: { s: "c", b: "1 - c" }, free: { c: [-1, 1] }, method: "exact" },
    { fit: "f", mixture: "mix", ...own },
  );
  await expect(runCards(notebook)).rejects.toThrow(message);
});
