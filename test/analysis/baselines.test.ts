import { expect, test } from "vitest";
import { baselinesAt, CUT_GRID, scoreShapes } from "../../src/analysis/baselines/baselines.ts";
import { featureBins } from "../../src/analysis/baselines/feature-bins.ts";
import { TRUE_RATIO_GRID, trueDensities } from "../../src/analysis/baselines/shapes.ts";
import { linearEdges } from "../../src/numerics/histogram.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { gaussianBins, trueShares } from "./gaussians.ts";

const UNIT = { signal: 1, background: 1 };

function talliesOn(grid, dim, events) {
  const { signal, background } = gaussianBins({ dim, events, grid });
  return { signal: signal[0].nominal, background: background[0].nominal };
}

const shapes = scoreShapes(talliesOn(CUT_GRID, 10, 500_000));

test("counting, cuts and ten bins agree with the integrals in ten dimensions", () => {
  const { counting, cuts, bestCut, binnedScore } = baselinesAt(shapes, UNIT);
  expect(counting).toBeCloseTo(500 / Math.sqrt(50_000), 8);
  for (const [point, value] of Object.entries({ 0.25: 3.511, 0.5: 4.475, 0.75: 5.726 })) {
    expect(cuts[point] / value).toBeCloseTo(1, 1.7);
  }
  expect(binnedScore / 7.116).toBeCloseTo(1, 1.7);
  expect(bestCut.significance).toBeGreaterThan(cuts[0.75]);
  expect(bestCut.significance).toBeLessThan(9.115);
});

test("the true densities reach far beyond the last simulated background event", () => {
  // Means of ±0.7 in ten dimensions, whose optimum is 28.382.
  const { signal, background } = talliesOn(TRUE_RATIO_GRID, 10 * (0.7 / 0.3) ** 2, 50_000);
  const trueDensity = trueDensities({ signal: signal.yields, background: background.yields });
  expect(baselinesAt({ ...shapes, trueDensity }, UNIT).trueDensity / 28.382).toBeCloseTo(1, 2);
});

test("bins of two features give the integral over ten by ten bins of [−3, 3]², tails included", () => {
  const random = randomStream(1, "features");
  const events = 500_000;
  const draw = (mean, total) => {
    const values = [0, 1].map(() => Float32Array.from({ length: events }, () => mean + random.normal()));
    return [{ values, weights: new Float32Array(events).fill(1), scale: total / events }];
  };
  const binnedFeatures = featureBins({ signal: draw(0.3, 500), background: draw(-0.3, 50_000) });
  const integral = (mean, total) => {
    const shares = trueShares(linearEdges(-3 - mean, 3 - mean, 10), { sign: 0, separation: 1 });
    return shares.flatMap((first) => shares.map((second) => total * first * second));
  };
  const [found, expected] = [binnedFeatures, { signal: integral(0.3, 500), background: integral(-0.3, 50_000) }].map(
    (bins) => baselinesAt({ ...shapes, binnedFeatures: bins }, UNIT).binnedFeatures,
  );
  expect(found / expected).toBeCloseTo(1, 1.7);
});
