import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dot, sum } from "../../src/numerics/vectors.ts";
import { chooseAnchors } from "../../src/ratios/morphing/anchors.ts";
import { conditionNumber, invert, requireSolvable } from "../../src/ratios/morphing/basis.ts";
import { choosePair } from "../../src/ratios/morphing/choose-pair.ts";
import { termsOf, termValues } from "../../src/ratios/morphing/terms.ts";
import { morph } from "../../src/ratios/morphing/weights.ts";
import { spreadPoints, spreadToEdges } from "../../src/ratios/region.ts";
import { randomStream } from "../../src/runtime/random.ts";

const morphingOf = (terms, points, yields, subsets = [[...points.keys()]]) => ({
  terms,
  yields,
  bases: subsets.map((samples) => ({ samples, inverse: invert(samples.map((at) => termValues(terms, points[at]))) })),
});
const named = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + index);

test("the five-sample basis of Pavez and Cranmer has their weights at (1, 1.5)", () => {
  const points = [0, 2, 1, 3].map((bsm) => [1, bsm]).concat([[0, 1]]);
  const morphing = morphingOf(termsOf({ shared: ["sm", "bsm"] }), points, [0.1149, 8.469, 1.635, 27.4, 0.1882]);
  const expected = [-0.0625, 0.5625, 0.5625, -0.0625, 0.5625];
  expect(morph(morphing, [1, 1.5]).weights).toEqual(expected.map((weight) => expect.closeTo(weight, 12)));
});

test.each([
  [3, 0, 0, 15],
  [0, 2, 2, 9],
  [0, 0, 3, 6],
  [1, 1, 0, 3],
  [2, 1, 1, 27],
])("%i shared, %i production and %i decay couplings need %i samples", (shared, production, decay, samples) => {
  const couplings = { shared: named("s", shared), production: named("p", production), decay: named("d", decay) };
  expect(termsOf(couplings).powers).toHaveLength(samples);
});

test("five coefficients need 21 samples at second order, and a huge polynomial is refused", () => {
  expect(termsOf({ polynomial: named("c", 5), order: 2 }).powers).toHaveLength(21);
  expect(() => termsOf({ polynomial: named("c", 40), order: 8 })).toThrow(/past the limit/);
});

test("any product of squared amplitudes is reproduced, by exact and overdetermined bases", () => {
  const count = fc.integer({ min: 0, max: 2 });
  const property = fc.property(count, count, count, count, fc.nat(), (extra, s, p, d, seed) => {
    fc.pre(s + p > 0 && s + d > 0);
    const terms = termsOf({ shared: named("s", s), production: named("p", p), decay: named("d", d) });
    const random = randomStream(seed);
    const draw = (without = "none") => terms.couplings.map((name) => (name.startsWith(without) ? 0 : random.normal()));
    const [production, decay] = [draw("d"), draw("p")];
    const rate = (point) => (dot(production, point) * dot(decay, point)) ** 2;
    const points = Array.from({ length: terms.powers.length + 3 * extra }, () => draw());
    const target = draw();
    const yields = points.map(rate);
    const parts = morph(morphingOf(terms, points, yields), target).weights.map((weight, at) => weight * yields[at]);
    expect(Math.abs(sum(parts) - rate(target))).toBeLessThan(1e-7 * sum(parts.map(Math.abs)));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  [{ shared: ["a", "b"] }, "1 0, 1 1, 1 2", /at least 5 samples, and has 3/],
  [{ shared: ["a", "b"] }, "1 0, 1 1, 1 2, 2 2, 0 1", /"s1" and "s3" have equal or proportional/],
  [{ shared: ["a", "b"] }, "0 0, 1 1, 1 2, 1 3, 0 1", /"s0" has no rate/],
  [{ polynomial: ["a", "b"] }, "0 0, 1 0, 2 0, 3 0, 0 1, 0 2", /a·b is zero in every sample/],
  [{ polynomial: ["a", "b"] }, "5 0, 0 5, 3 4, 4 3, -3 4, -5 0", /cannot tell the terms 1, a\^2, b\^2 apart/],
])("an unusable basis is refused with the reason (%#)", (couplings, written, reason) => {
  const points = written.split(", ").map((point) => point.split(" ").map(Number));
  expect(() => requireSolvable(termsOf(couplings), points, named("s", points.length))).toThrow(reason);
});

test("anchors span only what is free, and leave little to cancel", () => {
  const terms = termsOf({ polynomial: ["c", "held"] });
  const points = [0, 0.1, 0.2].flatMap((c, index) => [0, 0.1, 0.2].slice(index).map((held) => [c, held]));
  const rate = ([c, held]) => 3 + 0.3 * c + 0.4 * c * c + c * held;
  const close = morphingOf(terms, points, points.map(rate));
  const candidates = spreadToEdges([[-3, 3]], 100).map(([c]) => [c, 0.5]);
  const anchors = chooseAnchors(close, candidates);
  expect(anchors.points).toHaveLength(3);
  expect(morph(close, [1, 0.5]).survival).toBeLessThan(0.01);
  for (const point of candidates) {
    const { weights, survival } = morph(anchors.morphing, point);
    expect(dot(weights, anchors.morphing.yields)).toBeCloseTo(rate(point), 8);
    expect(survival).toBeGreaterThan(0.5);
  }
});

describe("the 26 points of Pavez and Cranmer", () => {
  const points = `1,1/2 0,-1 0,-1/2 1,0 1,1 1,-1/2 1/2,1/3 1/3,1/5 1/3,1/7 1/4,1/6 2,0 2,1 2,2 2,-1 -1,0 -1,1/2 -1,-1/2
    -1/2,-1/3 -1/3,-1/5 -1/3,-1/7 -1/4,-1/6 -2,0 -2,1 -2,-1 -2,-2 -3/2,-3/2`
    .split(/\s+/)
    .map((point) => [
      1,
      ...point.split(",").map((text) =>
        text
          .split("/")
          .map(Number)
          .reduce((a, b) => a / b),
      ),
    ]);
  const rate = ([, g1, g2]) => {
    const [h, a] = [16.247 * g1, 16.247 * g2];
    const even = 1 + 0.122 * h + 0.05669 * h ** 2 + 0.003246 * h ** 3 + 6.837e-5 * h ** 4;
    return 0.1151 * (even + a * a * (0.04388 + 0.002685 * h + 7.918e-5 * h * h + 2.289e-5 * a * a));
  };
  const yields = points.map(rate);
  const terms = termsOf({ shared: ["sm", "h", "a"] });
  const theirs = [
    [1, 2, 5, 6, 8, 9, 10, 11, 12, 14, 17, 19, 21, 23, 24],
    [0, 1, 3, 7, 12, 13, 14, 15, 16, 18, 20, 21, 22, 24, 25],
  ];

  test("their two bases blend to their figures", () => {
    const morphing = morphingOf(terms, points, yields, theirs);
    const { survival, blend, weights } = morph(morphing, [1, 0.5, 0.5]);
    expect(survival).toBeCloseTo(0.203735, 6);
    expect(blend[0]).toBeCloseTo(0.543677, 6);
    expect(dot(weights, yields)).toBeCloseTo(rate([1, 0.5, 0.5]), 8);
    expect(morph(morphing, [1, 1.5, 1.5]).survival).toBeCloseTo(0.563286, 6);
  });

  test("the chosen pair uses every sample, is well conditioned, and cancels less than theirs", () => {
    const range = [-2, 2];
    const region = spreadPoints([[1, 1], range, range], 100);
    const rows = points.map((point) => termValues(terms, point));
    const chosen = choosePair({ rows, yields, region: region.map((point) => termValues(terms, point)) });
    const merit = (pair) =>
      sum(pair.flatMap((basis) => region.map((at) => morph(morphingOf(terms, points, yields, [basis]), at).survival)));
    expect(new Set(chosen.flat()).size).toBe(26);
    for (const basis of chosen) expect(conditionNumber(basis.map((sample) => rows[sample]))).toBeLessThan(1e5);
    expect(merit(chosen)).toBeGreaterThan(merit(theirs));
  });
});
