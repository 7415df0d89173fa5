import { describe, expect, test } from "vitest";
import { requireClosure } from "../../src/ratios/morphing/closure.ts";
import { termsOf } from "../../src/ratios/morphing/terms.ts";
import { makeSamples } from "../support/samples.ts";

const generate = { events: 5000, gaussian: {} };

/** Checks samples at these values of c, whose specs `specAt` gives. They may be made from `sm`. */
async function check(order, values, specAt, { features = ["x1"], sm = { generate, yield: 100 }, ...options } = {}) {
  const made = await makeSamples({ sm, ...Object.fromEntries(values.map((c) => [`c${c}`, specAt(c)])) }, options);
  const samples = values.map((c) => made[`c${c}`]);
  const terms = termsOf({ polynomial: ["c"], order });
  await requireClosure({ terms, samples, points: values.map((c) => [c]), features }, made.work);
}

const separate = (weight) => (c) => ({ generate, weight: weight.replaceAll("c", `(${c})`) });
const shared = (weight, more) => (c) => ({ from: "sm", weight: weight.replaceAll("c", `(${c})`), ...more });

describe.each([
  ["separate", separate],
  ["shared", shared],
])("with %s events", (_, samples) => {
  test("a quadratic rate is no straight line", () =>
    expect(check(1, [-1, 0, 1], samples("1 + 0.3 * c**2"))).rejects.toThrow(/degree 1 .* their yields/));

  test("nor is a quadratic shape at a constant rate", () =>
    expect(check(1, [-1, 0, 1], samples("1 + 0.6 * c**2 * tanh(x1)"))).rejects.toThrow(/distributions of x1/));

  test("samples that follow the polynomial pass, even with long tails of weights", async () => {
    for (let seed = 0; seed < 10; seed++) {
      await check(4, [-3, -2, -1, 0, 1, 2, 3], samples("(1 + c * (0.2 + 0.5 * x1**2))**4"), { seed });
    }
  });
});

test("reweightings are held to the polynomial far below their statistical errors", () =>
  expect(check(1, [0, 0.1, 0.2], shared("1 + c + 0.1 * c**2"))).rejects.toThrow(/their yields/));

test("reweightings are checked event by event, with no features and few events", () => {
  const options = { features: [], sm: { file: "t.csv", yield: 1 }, files: { "t.csv": "x1\n-1\n1\n" } };
  return expect(check(1, [-1, 0, 1], shared("1 + 0.5 * c**2 * x1"), options)).rejects.toThrow(/single events/);
});

test("weights that were stored to four digits pass", () =>
  check(2, [0, 0.1, 0.2, 0.3], shared("floor(1e3 * (1.7 + c * x1)**2 + 0.5)")));

test("cross-sections that were typed to three digits pass beside ample events", () =>
  check(1, [0, 1, 2], (c) => ({ generate: { ...generate, events: 3e5 }, crossSectionFb: [1.0, 1.02, 1.03][c] })));

describe("reweightings", () => {
  const files = { "t.csv": "x1,w0,w1,w2\n1,1,2,5\n2,1,3,9\n3,2,2,2\n" };
  const own = (more) => (c) => ({ file: "t.csv", weight: `w${c}`, ...more(c) });

  test.each([
    ["yield", shared("(1 + c * x1)**2", { yield: 100 })],
    ["yield", own(() => ({ crossSectionFb: 3 }))],
    ["cross-section", own(() => ({ crossSectionFb: 3, cut: "x1 > 1" }))],
  ])("that are each scaled back to one %s are refused", (rate, specAt) =>
    expect(check(2, [0, 1, 2], specAt, { files })).rejects.toThrow(`scaled back to the same ${rate}`),
  );

  test.each([
    ["their own cross-sections", own((c) => ({ crossSectionFb: [4, 7, 16][c] }))],
    ["one sum of weights", own((c) => ({ crossSectionFb: 3, generatorWeight: "w0", weight: `w${c} / w0` }))],
  ])("with %s pass", (_, specAt) => check(2, [0, 1, 2], specAt, { files }));
});
