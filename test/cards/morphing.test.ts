import { Matrix, solve } from "ml-matrix";
import { expect, test } from "vitest";
import { sum } from "../../src/numerics/vectors.ts";
import { runCards } from "../support/notebook.ts";
import { cards, expectCalibrated, expectWithin, gaussian, normalDensity, trueErrors } from "./mixtures.ts";

const quartic = (sm, bsm) => `(${sm} + ${bsm} * (0.1 + 0.25 * x1))**4 / 50`;
/** The mean of (a + b x)⁴ for a unit Gaussian. */
const quarticMean = (a, b) => a ** 4 + 6 * a * a * b * b + 3 * b ** 4;
const FIVE = [0, 2, 1, 3].map((bsm) => [1, bsm]).concat([[0, 1]]);

function independent(points, events, more = {}) {
  const basis = Object.fromEntries(points.map(([sm, bsm], at) => [`p${at}`, { sm, bsm }]));
  return [
    ...points.map((point, at) => gaussian(`p${at}`, 0, events, { weight: quartic(...point) })),
    { morphing: "eft", couplings: { shared: ["sm", "bsm"] }, basis, at: { sm: 1, bsm: 1.5 }, method: "exact", ...more },
  ];
}

/** The true errors with the five samples at `points`, of `simulated` events each, over a background of this yield. */
function quarticErrors({ points, simulated, truth, held = {}, events, background = 0 }) {
  const weightAt = ([sm, bsm], x) => (sm + bsm * (0.1 + 0.25 * x)) ** 4 / 50;
  const termsAt = ([sm, bsm]) => [0, 1, 2, 3, 4].map((power) => sm ** (4 - power) * bsm ** power);
  const couplings = (point) => [{ ...held, ...point }.sm, point.bsm];
  const factors = solve(
    new Matrix(points.map(termsAt)).transpose(),
    Matrix.columnVector(termsAt(couplings(truth))),
  ).to1DArray();
  return trueErrors({
    truth,
    events,
    range: [-7.01, 7],
    rate: (point, x) =>
      simulated * weightAt(couplings(point), x) * normalDensity(x) + background * normalDensity(x, -1),
    variance: (x) =>
      simulated * normalDensity(x) * sum(points.map((point, at) => (factors[at] * weightAt(point, x)) ** 2)) +
      (background ** 2 / simulated) * normalDensity(x, -1),
  });
}

test("independent samples give the yield, and couplings fitted over a background", async () => {
  const free = { sm: [0.5, 1.5], bsm: [0, 3] };
  const { eft, f } = await runCards(
    cards(gaussian("other", -1, 50_000, { yield: 500 }), independent(FIVE, 50_000, { free, background: "other" }), {
      fit: "f",
      mixture: "eft",
      truth: { sm: 1.1, bsm: 1.8 },
      events: 1000,
      experiments: 300,
    }),
  );
  expectWithin(eft.yield, 1000 * quarticMean(1.15, 0.375), 4 * eft.yield_error);
  expect(eft.background_yield).toBeCloseTo(500, 8);
  expect(eft.shares_events).toBe(false);
  expect(f.rate).toBe(true);
  const truth = { sm: 1.1, bsm: 1.8 };
  expectCalibrated(f, quarticErrors({ points: FIVE, simulated: 50_000, truth, events: 1000, background: 500 }));
});

test.each([
  ["as one basis", {}],
  [
    "as two given bases",
    {
      blend: [
        ["p0", "p1", "p2", "p3", "p4"],
        ["p0", "p4", "p5", "p6", "p7"],
      ],
    },
  ],
  ["as two chosen bases", { blend: "auto" }],
])("eight samples for five terms serve %s", async (_, blend) => {
  const points = [...FIVE, [1, -1], [1, -2], [1, -3]];
  const { eft, f } = await runCards(
    cards(independent(points, 8000, { free: { bsm: [-3, 3] }, ...blend }), {
      fit: "f",
      mixture: "eft",
      truth: { sm: 1, bsm: -1.5 },
      events: 200,
      experiments: 200,
    }),
  );
  expect(eft.bases).toHaveLength(blend.blend ? 2 : 1);
  expectWithin(eft.yield, 160 * quarticMean(1.15, 0.375), 4 * eft.yield_error);
  expect(f.experiments).toBe(200);
  const nearest = [1, 0, -1, -2, -3].map((bsm) => [1, bsm]);
  expectCalibrated(
    f,
    quarticErrors({ points: nearest, simulated: 8000, truth: { bsm: -1.5 }, held: { sm: 1 }, events: 200 }),
  );
});

test("close points that share their events are morphed event by event", async () => {
  const weight = (c, d) => `(1 + ${c} * 0.4 * x1 + ${d} * 0.3 * x2)**2 / 10`;
  const points = [0, 0.01, 0.02].flatMap((c, at) => [0, 0.01, 0.02].slice(0, 3 - at).map((d) => [c, d]));
  const { eft, f } = await runCards(
    cards(
      [gaussian("events", [0, 0], 20_000), gaussian("data", [0, 0], 50_000, { weight: `0.4 * ${weight(1, -0.5)}` })],
      points.map((point, at) => ({ sample: `p${at}`, from: "events", weight: weight(...point) })),
      {
        morphing: "eft",
        couplings: { polynomial: ["c", "d"] },
        basis: Object.fromEntries(points.map(([c, d], at) => [`p${at}`, { c, d }])),
        at: { c: 1, d: -0.5 },
        free: { c: [-2, 2] },
        method: "trees",
      },
      { fit: "f", mixture: "eft", observed: "data" },
    ),
  );
  expect(eft.shares_events).toBe(true);
  expect(eft.survival).toBeLessThan(1e-3);
  expect(eft.classifiers).toHaveLength(3);
  expectWithin(eft.yield, 2000 * (1 + 0.16 + 0.0225), 4 * eft.yield_error);
  expect(eft.yield_error).toBeLessThan(0.01 * eft.yield);
  expectWithin(f.best.c, 1, 4 * Math.SQRT2 * f.error.calibration.c);
  expect(f.error.calibration.c).toBeLessThan(0.03);
});

test("weights need no features and no training, and couplings may be fractions", async () => {
  const { eft } = await runCards(
    cards(
      [1, 2, 3].map((at) => ({ sample: `p${at}`, file: "events.csv", yield: at * at })),
      {
        morphing: "eft",
        couplings: { polynomial: "constructor" },
        basis: { p1: {}, p2: { constructor: "1/3" }, p3: { constructor: "2/3" } },
        at: { constructor: 1 },
      },
    ),
    { files: { "events.csv": "x\n1\n2\n" } },
  );
  expect(Object.values(eft.weights)).toEqual([1, -3, 3].map((weight) => expect.closeTo(weight, 10)));
  expect(eft.yield).toBeCloseTo(16, 9);
});

test.each([
  [FIVE.slice(1), {}, /at least 5 samples/],
  [FIVE.with(1, [2, 2]), {}, /singular: "p1" and "p2"/],
  [FIVE, { at: { bsm: 1 } }, /"sm" needs a value/],
  [FIVE, { free: { bms: [0, 1] } }, /not among the couplings/],
  [FIVE, { couplings: { shared: ["sm"], polynomial: ["bsm"] } }, /Give either/],
  [FIVE, { couplings: { production: ["sm", "bsm"], decay: ["bsm"] } }, /listed twice/],
  [FIVE, { blend: "auto" }, /Two bases need more/],
  [FIVE, { background: "p0" }, /used twice/],
])("a faulty morphing is refused (%#)", async (points, more, message) => {
  await expect(runCards(cards(independent(points, 10, more)))).rejects.toThrow(message);
});
