import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chiSquaredTail, logGamma, logPoisson } from "../../src/numerics/gamma.ts";
import { logNormalTail, normalCdf, normalQuantile, zOfLogTail } from "../../src/numerics/normal.ts";
import { poissonVariate } from "../../src/numerics/variates.ts";
import { randomStream } from "../../src/runtime/random.ts";

describe("against scipy 1.18.1", () => {
  test.each([
    [-6, -9.86587645524372e-10],
    [-1, -0.1727537790234499],
    [0.3, -0.9621028181688505],
    [1.7, -3.1107960975524813],
    [5, -15.064998393988727],
    [300, -45006.62273211866],
  ])("ln(1 − Φ(%f))", (z, logTail) => expect(logNormalTail(z) / logTail).toBeCloseTo(1, 12));
  test.each([
    [1e-300, -37.0470962993612],
    [2.87e-7, -4.999765776842555],
    [0.05, -1.6448536269514729],
    [0.4, -0.2533471031357997],
    [0.975, 1.959963984540054],
  ])("Φ⁻¹(%f)", (p, z) => expect(normalQuantile(p) / z).toBeCloseTo(1, 12));
  test.each([
    [0.001, 6.907178885383853],
    [0.5, 0.5723649429247],
    [7.3, 7.147892523022249],
    [1000000.0, 12815504.569147611],
  ])("ln Γ(%f)", (x, value) => expect(logGamma(x) / value).toBeCloseTo(1, 12));
  test.each([
    [0.2, 1, 0.6547208460185768],
    [5.99, 2, 0.05003662708658629],
    [90, 100, 0.7531979655998298],
    [700, 15, 1.8593379312533187e-139],
  ])("the χ² tail at %f with %i degrees", (x, degrees, tail) =>
    expect(chiSquaredTail(x, degrees) / tail).toBeCloseTo(1, 10),
  );
});

test("the ends of the normal distribution are exact", () => {
  expect([0, 0.5, 1].map(normalQuantile)).toEqual([-Infinity, 0, Infinity]);
  expect([-Infinity, 0, Infinity].map(normalCdf)).toEqual([0, 0.5, 1]);
});

test("a significance survives the round trip through its tail", () => {
  const property = fc.property(fc.double({ min: -5, max: 1e5, noNaN: true }), (z) => {
    expect(Math.abs(zOfLogTail(logNormalTail(z)) - z)).toBeLessThan(1e-9 * (1 + Math.abs(z)));
  });
  fc.assert(property, { seed: 1 });
});

test.each([0.05, 3, 9.9, 10, 47.5, 2000])("Poisson variates of mean %f pass a χ² test", (mean) => {
  const [random, draws] = [randomStream(1, mean), 100_000];
  const seen = new Map();
  for (let draw = 0; draw < draws; draw++) {
    const count = poissonVariate(random, mean);
    seen.set(count, (seen.get(count) ?? 0) + 1);
  }
  const terms = Array.from({ length: 3000 }, (_, count) => [
    seen.get(count) ?? 0,
    draws * Math.exp(logPoisson(count, mean)),
  ])
    .filter(([, expected]) => expected > 10)
    .map(([observed, expected]) => (observed - expected) ** 2 / expected);
  expect(
    chiSquaredTail(
      terms.reduce((total, term) => total + term),
      terms.length,
    ),
  ).toBeGreaterThan(1e-3);
});
