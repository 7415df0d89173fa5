import { expect, test } from "vitest";
import { runCards } from "../../support/notebook.ts";

/** The data hold 25 signal-like events of the heavy process, whose simulation may have none left. */
async function search(heavy, observed = "observed: data") {
  const cards = `
    {selection: hard, cut: {met: x2 > 3.8}}
    ---
    {sample: s, generate: {events: 2000, gaussian: {mean: [2, 6]}}, selection: hard, yield: 20}
    ---
    {sample: light, generate: {events: 5000, gaussian: {mean: [0, 6]}}, selection: hard, yield: 50}
    ---
    {sample: heavy, generate: {events: 2000, gaussian: {mean: [2, 0], covariance: ${heavy}}}, selection: hard, weight: 100}
    ---
    {sample: usual, generate: {events: 50, gaussian: {mean: [0, 6]}}}
    ---
    {sample: extra, generate: {events: 25, gaussian: {mean: [2, 6]}}}
    ---
    {sample: data, from: [usual, extra], selection: hard}
    ---
    {classifier: c, signal: s, background: [light, heavy], score: x1}
    ---
    {likelihood: l, classifier: c, ${observed}}
    ---
    {significance: z, likelihood: l, method: asymptotic, needed_luminosity: false}`;
  const results = await runCards(cards);
  expect(results.heavy.events).toBe(0);
  return results;
}

test("a heavy background that a cut empties gives no false discovery", async () => {
  const { z } = await search(1);
  expect(z.observed.discovery).toBeLessThan(2);
  expect(z.warnings).toContainEqual(expect.stringMatching(/"heavy".*counts as zero.*weigh 100.*within ±\d/));
});

test("one that ends far below the cut costs nothing", async () => {
  expect((await search(0.01)).z.observed.discovery).toBeGreaterThan(5);
});

test("a projection takes the zero as known, and says what the simulation supports", async () => {
  const [near, far] = [(await search(1, "")).z, (await search(0.01, "")).z];
  expect(near.discovery).toBeCloseTo(far.discovery, 6);
  expect(near.supported.discovery).toBeLessThan(far.supported.discovery / 2);
});

test("before the fit, each process has its own statistical error, and an emptied one that of its zero", async () => {
  const { both } = await runCards(`
    {sample: s, generate: {events: 400, density: "1", range: [0, 2]}, yield: 20}
    ---
    {sample: light, generate: {events: 10000, density: "1", range: [0, 2]}, yield: 1000}
    ---
    {sample: heavy, generate: {events: 100, density: "1", range: [0, 2]}, yield: 500}
    ---
    {sample: gone, generate: {events: 100, density: "1", range: [0, 2]}, weight: 7, cut: x1 == 3}
    ---
    {histogram: h, of: x1, bins: [0, 0.5, 1, 1.5, 2], signal: s, background: [light, heavy, gone]}
    ---
    {likelihood: low, histogram: h, cut: x1 < 1, systematics: {rate: {samples: light, rate: 1%}}}
    ---
    {likelihood: high, histogram: h, cut: x1 >= 1}
    ---
    {likelihood: both, combine: [low, high]}`);
  for (const { name, signal, background, total_background } of both.yields.before_fit) {
    const { light, heavy, gone } = background;
    // With one weight w, Σw² is w times the yield.
    const rate = name === "low" ? Math.log(1.01) * light.value : 0;
    expect(light.error).toBeCloseTo(Math.hypot(Math.sqrt(0.1 * light.value), rate), 3);
    expect(heavy.error).toBeCloseTo(Math.sqrt(5 * heavy.value), 6);
    expect(signal.s.error).toBeCloseTo(Math.sqrt(0.05 * signal.s.value), 6);
    expect(gone).toEqual({ value: 0, error: expect.closeTo(7, 6) });
    expect(total_background.error).toBeCloseTo(Math.hypot(light.error, heavy.error, 7), 6);
  }
  expect(both.warnings.filter((warning) => warning.includes("counts as zero"))).toHaveLength(1);
});
