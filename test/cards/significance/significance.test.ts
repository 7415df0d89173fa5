import { expect, test } from "vitest";
import { sum } from "../../../src/numerics/vectors.ts";
import { makeSource, runCards, runSource } from "../../support/notebook.ts";
import { expectNear, gaussians, tested } from "../likelihood/gaussians.ts";

const neededFor = async (keys, options) => (await runCards(tested("l", keys, options))).z_l.neededLuminosity;

test("at high counts the needed luminosity is that of the closed forms", async () => {
  const { exclusion, discovery } = await neededFor("counts: {signal: [100], background: [10000]}");
  expectNear(exclusion, 1.959964 ** 2 / (2 * (100 - 10_000 * Math.log(1.01))), 1e-3);
  expectNear(discovery, 25 / (2 * (10_100 * Math.log(1.01) - 100)), 1e-3);
});

test("with almost no background, exclusion needs three events and not the formulae's two", async () => {
  const { exclusion } = await neededFor("counts: {signal: [1], background: [0.001]}");
  expectNear(exclusion, -Math.log(0.05), 0.006);
});

test("with no background, a discovery needs the median experiment to see one event", async () => {
  const { discovery } = await neededFor("counts: {signal: [2], background: [0], background_error: [0]}");
  expectNear(discovery, Math.LN2 / 2, 0.006);
});

test("a luminosity that takes toys is found on request", async () => {
  const keys = "counts: {signal: [1, 1], background: [0.001, 0.002]}";
  expect((await neededFor(keys)).exclusion).toBeUndefined();
  expectNear((await neededFor(keys, "needed_luminosity: true\ntoys: 1000")).exclusion, -Math.log(0.05) / 2, 0.006);
});

test("a systematic can put a discovery out of reach", async () => {
  const keys = "counts: {signal: [300], background: [10000]}\nsystematics: {b: {samples: background, rate: 1%}}";
  const { exclusion, discovery } = await neededFor(keys);
  // Z² = (ks)² / (kb + (0.01 kb)²), to first order in s/b.
  expectNear(exclusion, 1 / (9 / 1.96 ** 2 - 1), 0.06);
  expect(discovery).toBeNull();
});

test("with data, the needed luminosity allows for the simulation's error, as the result does", async () => {
  const data = "sample: d\ngenerate: {events: 50000, gaussian: {mean: -0.3, dim: 2}}\n---\n";
  const likelihoods = { seen: "observed: d", profiled: "profile_simulation: true", projected: "" };
  const cards = Object.entries(likelihoods).map(([name, key]) =>
    tested(name, `classifier: c\n${key}`, "method: asymptotic"),
  );
  const { z_seen, z_profiled, z_projected } = await runCards(gaussians({ events: 5000 }) + data + cards.join(""));
  // It is far from an exclusion, which a projection that trusts the simulation has reached already.
  expect(z_seen.exclusion).toBeLessThan(1.5);
  expect(z_projected.neededLuminosity.exclusion).toBeLessThan(1);
  expect(z_seen.neededLuminosity.exclusion).toBeNull();
  expect(z_seen.neededLuminosity).toEqual(z_profiled.neededLuminosity);
});

test("the budget's simulation error is the spread over independent simulations", async () => {
  // A cut keeps a sixth of the events, so that their total fluctuates as it does after a real selection.
  const cards =
    gaussians({ events: 24_000 })
      .replace(/mean: (\S+), dim: 2/g, "mean: [$1, $1, 0]")
      .replace(/yield: (\d+)/g, "cut: x3 > 0.9674\nweight: $1 / 4000") +
    tested("l", "classifier: c", "method: asymptotic");
  const runs = [];
  for (let seed = 0; seed < 40; seed++) runs.push((await runCards(cards, { seed, names: ["z_l"] })).z_l);
  const mean = (read) => sum(runs.map(read)) / runs.length;
  const spread = Math.sqrt(mean(({ exclusion }) => exclusion ** 2) - mean(({ exclusion }) => exclusion) ** 2);
  // Three errors of a spread from forty values.
  expectNear(
    mean(({ budget }) => budget.exclusion.simulation),
    spread,
    3 / Math.sqrt(80),
  );
  // Data 12.5 times the simulation widen the error of μ by at least √13.5.
  expect(mean(({ exclusion, supported }) => exclusion / supported.exclusion)).toBeGreaterThan(Math.sqrt(13.5) * 0.95);
});

test("training seeds enter the budget on request, and only where something is trained", async () => {
  const seeded = tested("l", "classifier: c", "seeds: 3\nmethod: asymptotic");
  const { z_l } = await runCards(gaussians({ events: 2000, method: "method: trees" }) + seeded);
  const { toys, simulation, training, total } = z_l.budget.exclusion;
  expect(training).toBeGreaterThan(0);
  expect(total).toBeCloseTo(Math.hypot(toys, simulation, training));
  await expect(runCards(gaussians({ events: 100 }) + seeded)).rejects.toThrow(/Nothing is trained/);
});

test("a result that rests on few simulated events says so", async () => {
  const warningsWith = async (events) =>
    (await runCards(gaussians({ events }) + tested("l", "classifier: c"))).z_l.warnings;
  expect((await warningsWith(150)).join()).toMatch(/About \d+ effective simulated background events carry/);
  expect(await warningsWith(50_000)).toEqual([]);
});

test("a discovery with no background is infinite, also when read from the store", async () => {
  const source = makeSource(tested("l", "counts: {signal: [5], background: [0]}"));
  for (const _ of ["computed", "stored"]) {
    expect((await runSource(source)).outcomes.at(-1).report.headline).toMatch(/∞σ discovery/);
  }
});
