import { expect, test } from "vitest";
import { sum } from "../../../src/numerics/vectors.ts";
import { runCards } from "../../support/notebook.ts";
import { expectNear, gaussians, SIMULATION_TOLERANCE, tested } from "./gaussians.ts";

test("every density keeps the yields and reaches the integral", async () => {
  const densities = { cells: "adaptive", kernel: "kde", bins: "{bins: 40}" };
  const cards = Object.entries(densities).map(([name, density]) => tested(name, `classifier: c\ndensity: ${density}`));
  const results = await runCards(gaussians() + cards.join(""));
  for (const name of Object.keys(densities)) {
    expectNear(results[name].signalYield, 500, 1e-9);
    expectNear(results[name].backgroundYield, 50_000, 1e-9);
    expectNear(results[`z_${name}`].paper.exclusion, 3.162, SIMULATION_TOLERANCE);
  }
  expect(results.bins.warnings[0]).toMatch(/40 bins were merged into/);
  expectNear(results.z_cells.baselines.trueDensity, 3.162, 0.005);
});

test("two cuts that split the events combine to the whole", async () => {
  const { z_both, both } = await runCards(
    gaussians() +
      tested("left", "classifier: c\ncut: x1 < x2") +
      tested("right", "classifier: c\ncut: x1 >= x2") +
      tested("both", "combine: [left, right]"),
  );
  expectNear(both.backgroundYield, 50_000, 1e-9);
  expectNear(z_both.paper.exclusion, 3.162, SIMULATION_TOLERANCE);
});

test("several backgrounds keep their own templates and yields", async () => {
  const other = "sample: b2\ngenerate: {events: 5000, gaussian: {mean: 0, dim: 2}}\nyield: 70\n---\n";
  const cards = gaussians({ events: 5000 }).replace("background: b", "background: [b, b2]");
  const { l } = await runCards(`${other}${cards}likelihood: l\nclassifier: c`);
  const yields = l.channels[0].templates.map(({ name, yields }) => [name, Math.round(sum(yields))]);
  expect(Object.fromEntries(yields)).toEqual({ s: 500, b: 50_000, b2: 70 });
});

const DATA = `
sample: seen_b
generate: {events: 50000, gaussian: {mean: -0.3, dim: 2}}
---
sample: seen_s
generate: {events: 1500, gaussian: {mean: 0.3, dim: 2}}
---
sample: data
from: [seen_b, seen_s]
---
`;

test("data with an injected signal give it back, with the simulation's error profiled", async () => {
  const { l, z_l, mu } = await runCards(
    `${gaussians() + DATA + tested("l", "classifier: c\nobserved: data")}limit: mu\nlikelihood: l`,
  );
  // The simulation is four times the data, which widens the error of 1/3.162 by √1.25.
  const error = Math.sqrt(1.25) / 3.162;
  const [low, high] = z_l.observed.interval;
  expect(sum(l.channels[0].observed)).toBe(51_500);
  expect(Math.abs(z_l.observed.mu - 3)).toBeLessThan(3 * error);
  expectNear((high - low) / 2, error, 0.06);
  expectNear(mu.observed - z_l.observed.mu, 1.645 * error, 0.07);
  expect(mu.supported).toBeUndefined();
  expectNear(l.fit.mu, z_l.observed.mu, 1e-3);
});

test("yields follow the luminosity, and data refuse to", async () => {
  const cards = `parameters: {luminosity: 100 /fb}\n---\n${gaussians({ events: 2000 })}${DATA}likelihood: l\nclassifier: c`;
  const overrides = { luminosity: "300 /fb" };
  const { l } = await runCards(cards, { overrides, names: ["l"] });
  expectNear(l.signalYield, 1500, 1e-9);
  expect(l.luminosityInvFb).toBe(300);
  await expect(runCards(`${cards}\nobserved: data`, { overrides })).rejects.toThrow(/cannot be scaled/);
});

test("samples without a normalisation are refused", async () => {
  const cards = `${gaussians({ events: 100 }).replace("yield: 500\n", "")}likelihood: l\nclassifier: c`;
  await expect(runCards(cards)).rejects.toThrow(/"s" has no normalisation/);
});

test("the same events cannot be combined twice", async () => {
  const cards = gaussians({ events: 100 }) + tested("a", "classifier: c") + tested("k", "classifier: c\ndensity: kde");
  await expect(runCards(`${cards}likelihood: l\ncombine: [a, k]`)).rejects.toThrow(/"a" and "k" hold the same events/);
});

test("channels may not overlap, by their own cuts or by those of their samples", async () => {
  const channel = (name, cut) => `likelihood: ${name}\nclassifier: c\ncut: ${cut}\n---\n`;
  const selected = (name, keys) =>
    `sample: b_${name}\nfrom: b\n${keys}\n---\nsample: s_${name}\nfrom: s\n${keys}\n---\n` +
    `classifier: c_${name}\nsignal: s_${name}\nbackground: b_${name}\n` +
    `score: x2\n---\nlikelihood: ${name}\nclassifier: c_${name}\n---\n`;
  const combine = (second) =>
    runCards(`${gaussians({ events: 200_000 })}${channel("a", "x1 > 0")}${second}likelihood: l\ncombine: [a, k]`);
  for (const second of [channel("k", "x1 < 0.01"), selected("k", "cut: x1 < 0.01")]) {
    await expect(combine(second)).rejects.toThrow(/"a" and "k" share \d{3} events of "s"/);
  }
  for (const second of [channel("k", "x1 <= 0"), selected("k", "cut: x1 <= 0"), selected("k", "reuse: true")]) {
    expect((await combine(second)).l.signalYield).toBeGreaterThan(499);
  }
});
