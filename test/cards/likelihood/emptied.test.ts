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
