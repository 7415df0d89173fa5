import fc from "fast-check";
import { expect, test } from "vitest";
import { Session } from "../../../src/notebook/session.ts";
import { makeSource, runCards, runSource } from "../../support/notebook.ts";
import { expectNear, gaussians, SIMULATION_TOLERANCE } from "../likelihood/gaussians.ts";

const SEARCH = "likelihood: l\nclassifier: c\n---\nlimit: mu\nlikelihood: l\n";

test("the Gaussians' limits are the integrals, and profiling gives the supported one", async () => {
  const profiled = "---\nlikelihood: p\nclassifier: c\nprofile_simulation: true\n---\nlimit: honest\nlikelihood: p";
  const { mu, honest } = await runCards(gaussians() + SEARCH + profiled);
  expectNear(mu.expected[2], 0.6167, SIMULATION_TOLERANCE);
  expectNear(mu.paper, 0.5169, SIMULATION_TOLERANCE);
  expectNear(mu.supported, honest.expected[2], 1e-3);
  expectNear(mu.supported / mu.expected[2], Math.sqrt(1 + 50_000 / 200_000), 0.01);
});

test("with no background CLs excludes 3.0 events and the paper's rule 1.35, and the report leads with CLs", async () => {
  const { outcomes } = await runSource(
    makeSource("likelihood: l\ncounts: {signal: [1], background: [0]}\n---\nlimit: mu\nlikelihood: l"),
  );
  const { result, report } = outcomes.at(-1);
  expectNear(result.expected[2], 2.9957, 1e-3);
  expectNear(result.paper, 1.3528, 1e-3);
  expect(report.quantities.map(({ label }) => label)).toEqual([
    "Expected limit on μ, CLs",
    "Expected limit on μ, paper's rule",
    "Expected limit, asymptotic",
  ]);
});

test("limits scale as 1/S over twelve decades, with ordered bands", async () => {
  const limitAt = async (signal) =>
    (await runCards(`${gaussians({ events: 3000, signal }) + SEARCH}method: asymptotic`)).mu;
  const unit = await limitAt(500);
  const property = fc.asyncProperty(fc.integer({ min: -6, max: 6 }), async (power) => {
    const { expected, supported } = await limitAt(500 * 10 ** power);
    expectNear(expected[2] * 10 ** power, unit.expected[2], 1e-3);
    expectNear(supported * 10 ** power, unit.supported, 1e-3);
    expect(expected).toEqual(expected.toSorted((a, b) => a - b));
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
});

test("a slider gives what editing the notebook gives", async () => {
  const cards = (signal) => `parameters: {luminosity: 1 /fb}\n---\n${gaussians({ events: 20_000, signal })}${SEARCH}`;
  const edited = await runCards(`${cards(250)}level: 0.9`, { overrides: { luminosity: "4 /fb" } });
  const change = { luminosityFactor: 4, signalFactor: 0.5, level: 0.9 };
  const report = await new Session({ threads: 1 }).explore(makeSource(cards(500)), "mu", change);
  expectNear(report.quantities[0].value, edited.mu.expected[2], 1e-6);
});

test("a level in per cent is refused with the remedy", async () => {
  const cards = "likelihood: l\ncounts: {signal: 1, background: 1}\n---\nlimit: mu\nlikelihood: l\nlevel: 95";
  await expect(runCards(cards)).rejects.toThrow(/such as 0\.95/);
});

const reportsOf = async (cards) =>
  Object.fromEntries((await runSource(makeSource(cards))).outcomes.map(({ name, report }) => [name, report]));

test("a projection says so, and gives what its simulation supports where that is over 10% weaker", async () => {
  const cards = (events, keys = "") =>
    `${gaussians({ events })}likelihood: l\nclassifier: c\n${keys}\n---\nlimit: mu\nlikelihood: l\n---\nsignificance: z\nlikelihood: l`;
  // Profiling weakens a result by about √(1 + 50,000 / events): 6% for 400,000 events, and 87% for 20,000.
  const [ample, scarce] = [await reportsOf(cards(400_000)), await reportsOf(cards(20_000))];
  expect(ample.mu.headline).toMatch(/^Projection: μ < 0\.6\d* expected \(95% CLs\)$/);
  expect(ample.z.headline).toMatch(/^Projection: 3\.\d+σ exclusion, 3\.\d+σ discovery$/);
  expect(scarce.mu.headline).toMatch(/^Projection: μ < 0\.6\d* .*; this simulation supports μ < 1\.[12]\d*$/);
  expect(scarce.z.headline).toMatch(/^Projection: 3\.\d+σ .*; this simulation supports 1\.\d+σ and 1\.\d+σ$/);
  expect((await reportsOf(cards(20_000, "profile_simulation: true"))).mu.headline).toMatch(/^Projection: [^;]*$/);
});

test("a result with data is no projection, and toys have the asymptotic values beside them", async () => {
  const tests = ["auto", "asymptotic"].map(
    (method) =>
      `{limit: mu_${method}, likelihood: l, method: ${method}}\n---\n{significance: z_${method}, likelihood: l, method: ${method}}`,
  );
  const cards = `{likelihood: l, counts: {signal: 4, background: 2, background_error: 0.5, observed: 5}}\n---\n${tests.join("\n---\n")}`;
  const { results, outcomes } = await runSource(makeSource(cards));
  const { mu_auto: mu, mu_asymptotic: limit, z_auto: z, z_asymptotic: significance } = results;
  expect([mu.method.name, z.method.name]).toEqual(["toys", "toys"]);
  expect(mu.asymptotic).toEqual({ expected: limit.expected, observed: limit.observed, paper: limit.paper });
  const { exclusion, discovery, observed } = significance;
  expect(z.asymptotic).toEqual({ exclusion, discovery, observed: observed.discovery });
  expect([limit.asymptotic, significance.asymptotic]).toEqual([undefined, undefined]);
  const { report } = outcomes.find(({ name }) => name === "mu_auto");
  expect(report.quantities).toContainEqual(
    expect.objectContaining({ label: "Observed limit, asymptotic", value: limit.observed }),
  );
  expect(outcomes.filter(({ report }) => /projection/i.test(report.headline))).toEqual([]);
});
