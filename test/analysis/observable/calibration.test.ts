// Data are drawn from the true densities away from the nominal ones, and fitted in both observables.
// MLL_CALIBRATION_FACTOR multiplies the number of experiments, takes every case, and prints the rates.
import { expect, test } from "vitest";
import { randomStream } from "../../../src/runtime/random.ts";
import { asymptoticExclusion } from "../../../src/statistics/asymptotic.ts";
import { Experiment } from "../../../src/statistics/experiment.ts";
import { MU } from "../../../src/statistics/profile/layout.ts";
import { drawRows, experimentOf, FACTOR, mean, report, SEARCH, simulated } from "./experiments.ts";

const EXPERIMENTS = 100 * FACTOR;
const EVENTS = 100_000;
const truthAt = await simulated(SEARCH, EVENTS);

function calibrationOf(fits) {
  const fitted = fits.map(({ x }) => x[MU]);
  const centre = mean(fitted);
  const covers = ({ model }) => asymptoticExclusion(Experiment.of(model), 1).observed.value >= Math.log(0.05);
  return {
    coverage: mean(fits.map(covers)),
    bias: centre - 1,
    spread: Math.sqrt(mean(fitted.map((mu) => (mu - centre) ** 2))),
    poor: mean(fits.map(({ p }) => p < 0.01)),
  };
}

const POINTS = [
  [0.5, -0.5, 0.5, 0],
  [2, 0, 0, 0],
  [0, 0, 0, 0],
  [-2, 0, 0, 0],
  [0, 2, 0, 0],
  [0, -2, 0, 0],
  [0, 0, 2, 0],
  [0, 0, -2, 2],
  [-1.5, 1.5, -0.5, -1],
];

/** The simulation and the true densities' events each shift every μ̂ by about this share of its spread. */
const SHIFT = Math.sqrt(2000 / EVENTS);

test.each(POINTS.slice(0, FACTOR > 1 ? undefined : 2))(
  "with the nuisance parameters at %d, %d, %d, %d the limit covers, μ̂ is unbiased and the fit is good",
  async (...alphas) => {
    const [truth, random] = [await truthAt(alphas), randomStream(1, `${alphas}`)];
    const experiments = Array.from({ length: EXPERIMENTS }, () => experimentOf(truth, drawRows(truth, random), random));
    const efficient = calibrationOf(experiments.map((one) => one.efficient));
    report(`${alphas}`, { efficient, plain: FACTOR > 1 && calibrationOf(experiments.map((one) => one.plain)) });
    // A shift moves the coverage by the normal density at 1.645, which is 0.1.
    expect(efficient.coverage).toBeGreaterThan(
      0.95 - 3 * Math.hypot(Math.sqrt((0.05 * 0.95) / EXPERIMENTS), 0.1 * SHIFT),
    );
    expect(Math.abs(efficient.bias) / efficient.spread).toBeLessThan(3 * Math.hypot(EXPERIMENTS ** -0.5, SHIFT));
    expect(efficient.poor).toBeLessThan(0.01 + 3 * Math.sqrt(0.01 / EXPERIMENTS) + 1 / EXPERIMENTS);
  },
  600_000,
);
