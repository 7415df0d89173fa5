import { describe, expect, test } from "vitest";
import { foldsOf, validationOf } from "../../src/learning/folds.ts";
import { normalCdf } from "../../src/numerics/normal.ts";
import { gaussians, learn, makeEvents, steeplyFalling } from "./events.ts";

describe("folds", () => {
  const ids = Uint32Array.from({ length: 40_000 }, (_, index) => index);
  const folding = { seed: 1, count: 4 };

  test("are equal in size, and independent of the validation split", () => {
    const [folds, validation] = [foldsOf(ids, folding), validationOf(ids, folding)];
    for (let fold = 0; fold < 4; fold++) {
      const inFold = validation.filter((_, event) => folds[event] === fold);
      expect(Math.abs(inFold.length - 10_000)).toBeLessThan(4 * Math.sqrt(7500));
      expect(Math.abs(inFold.filter(Boolean).length - 1500)).toBeLessThan(4 * Math.sqrt(1500));
    }
  });

  test("follow an event into any sample, and change with the seed", () => {
    const folds = [...foldsOf(ids, folding)];
    expect([...foldsOf(ids.slice(100, 200).reverse(), folding)]).toEqual(folds.slice(100, 200).reverse());
    expect([...foldsOf(ids.slice(0, 100), { ...folding, seed: 2 })]).not.toEqual(folds.slice(0, 100));
  });
});

test("a model that memorises its training events finds nothing in held-out ones", async () => {
  const classes = gaussians(2000, 5, 0);
  const settings = { method: "trees", trees: 40, depth: 8, learningRate: 0.5, earlyStopping: false };
  expect((await learn(classes, { ...settings, folds: 1 })).auc).toBeGreaterThan(0.9);
  const { auc, aucError } = await learn(classes, { ...settings, folds: 2 });
  expect(Math.abs(auc - 0.5)).toBeLessThan(4 * aucError);
});

test("refuses a class with one event, or with no positive sum of weights", async () => {
  const { signal, background } = gaussians(100, 1, 1);
  await expect(learn({ signal: gaussians(1, 1, 1).signal, background }, { method: "trees" })).rejects.toThrow(
    /signal has too few events/,
  );
  const negative = { ...background, weights: background.weights.map(() => -1) };
  await expect(learn({ signal, background: negative }, { method: "trees" })).rejects.toThrow(/sum to -100/);
});

describe("a calibrated score", () => {
  const SCORE = { method: "score", folds: 8, earlyStopping: false };

  test("keeps the separation of a score that is already the best", async () => {
    const { auc, aucError, at } = await learn(gaussians(50_000, 1, 0.5), SCORE);
    expect(Math.abs(auc - normalCdf(Math.SQRT1_2))).toBeLessThan(4 * aucError);
    for (const x of [-1.5, 0, 1]) expect(Math.abs((await at(x)) - x)).toBeLessThan(0.15);
  });

  test("follows a peak on a background that falls by nine orders of magnitude", async () => {
    const { logRatio, ...classes } = steeplyFalling();
    const { at } = await learn(classes, SCORE);
    for (const x of [1, 6, 12, 15.5, 16.5]) expect(Math.abs((await at(x)) - logRatio(x))).toBeLessThan(0.5);
  });

  test("keeps the edges of a window sharp, and gives missing values their own ratio", async () => {
    const missingOr = (share, value) => (random) => [1, random.uniform() < share ? Number.NaN : value(random)];
    const signal = makeEvents(
      "window",
      20_000,
      missingOr(0.5, (random) => 4 + random.uniform()),
    );
    const background = makeEvents(
      "flat",
      20_000,
      missingOr(0.25, (random) => 10 * random.uniform()),
    );
    const { at } = await learn({ signal, background }, SCORE);
    for (const x of [4.05, 4.95]) expect(Math.abs((await at(x)) - Math.log(0.5 / 0.075))).toBeLessThan(0.3);
    for (const x of [3.95, 5.05]) expect(await at(x)).toBeLessThan(-5);
    expect(Math.abs((await at(Number.NaN)) - Math.log(2))).toBeLessThan(0.06);
  });
});
