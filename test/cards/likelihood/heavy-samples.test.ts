import { expect, test } from "vitest";
import { normalQuantile, normalTail } from "../../../src/numerics/normal.ts";
import { runCards } from "../../support/notebook.ts";

/** `count` evenly spaced quantiles of a unit Gaussian between two ends, as rows of x and an equal weight. */
function rows(mean, [low, high], count, total) {
  const [from, to] = [low, high].map((end) => normalTail(end - mean));
  const at = (index) => mean - normalQuantile(from + ((to - from) * (index + 0.5)) / count);
  return Array.from({ length: count }, (_, index) => `${at(index)},${total / count}\n`).join("");
}

// The heavy sample has no event beyond 3.7, where 108 of its events are expected in the data, beside 14 light ones.
const heavy = rows(0, [2, 3.7], 1132, 22_642);
const light = rows(3, [2, 8], 5000, 50);
const tables = {
  s: rows(4, [2, 8], 5000, 30),
  heavy,
  light,
  mixed: light + heavy,
  data: rows(0, [2, 8], 22_750, 1) + rows(3, [2, 8], 50, 1),
  low: rows(0, [2, 3], 1070, 21_400),
  high: rows(0, [3, 8], 20_000, 1350),
};
const files = Object.fromEntries(Object.entries(tables).map(([name, text]) => [`${name}.csv`, `x,w\n${text}`]));
const samples = Object.keys(tables).map(
  (name) => `{sample: ${name}, file: ${name}.csv${name === "data" ? "" : ", weight: w"}}`,
);

const search = (background, keys) =>
  runCards(
    [
      ...samples,
      "{sample: joined, from: [light, heavy]}",
      `{classifier: c, signal: s, background: ${background}, score: x}`,
      `{likelihood: l, classifier: c, ${keys}}`,
      "{significance: z, likelihood: l, method: asymptotic, needed_luminosity: false}",
      "{limit: mu, likelihood: l, method: asymptotic}",
    ].join("\n---\n"),
    { files, names: ["l", "z", "mu"] },
  );

test.each([
  ["[heavy, light]", '"heavy"'],
  ["joined", '"heavy"'],
  ["mixed", 'the events of "mixed" that weigh about 20'],
])("a heavy sample in %s that runs out gives no discovery, and is named", async (background, named) => {
  const { l, z, mu } = await search(background, "observed: data");
  expect(z.observed.discovery).toBeLessThan(2);
  for (const { warnings } of [l, z, mu]) expect(warnings.join()).toContain(`Simulate more of ${named} there`);
});

test.each(["density: kde", "density: {bins: 50}", "cut: x > 3.7"])("nor does it with %s", async (key) => {
  const { z } = await search("[heavy, light]", `observed: data, ${key}`);
  expect(z.observed.discovery).toBeLessThan(3);
});

test("a heavy slice that truly ends costs little", async () => {
  const { l, mu } = await search("[low, high, light]", "profile_simulation: true");
  // With every density known, the limit is 0.563.
  expect(mu.expected[2]).toBeGreaterThan(0.55);
  expect(mu.expected[2]).toBeLessThan(0.563 * 1.15);
  expect(l.warnings).toEqual([]);
});
