import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chiSquaredTail, logPoisson } from "../../src/numerics/gamma.ts";
import { poissonVariate } from "../../src/numerics/variates.ts";
import { linearSteps, sum } from "../../src/numerics/vectors.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { combineModels } from "../../src/statistics/combine.ts";
import { Experiment } from "../../src/statistics/experiment.ts";
import { Measurement } from "../../src/statistics/fit/measurement.ts";
import { goodnessOfFit } from "../../src/statistics/goodness-of-fit.ts";
import { NegativeLogLikelihood } from "../../src/statistics/profile/likelihood.ts";
import { counting, expectNear, limit, significance } from "./models.ts";

const between = (min, max) => fc.integer({ min: 0, max: 1000 }).map((step) => min + ((max - min) * step) / 1000);
const three = (values) => fc.array(values, { minLength: 3, maxLength: 3 });

describe("variations that lie on one side", () => {
  const background = [150, 220, 90];
  const scaled = (factors) => factors.map((factor, bin) => factor * background[bin]);
  const shape = fc.record({ up: three(between(0.6, 1.3)).map(scaled), down: three(between(0.6, 1.3)).map(scaled) });
  const rate = fc.record({ up: between(0.7, 1.3), down: between(0.7, 1.3) });
  const effect = fc.oneof(
    shape.map((ends) => ({ type: "histosys", ...ends })),
    rate.map((ends) => ({ type: "normsys", ...ends })),
  );

  test.each([
    [1, 401, 300],
    [2, 61, 100],
  ])("%i of them never leave a fit above the lowest point of a grid", (count, steps, numRuns) => {
    const effects = fc.array(effect, { minLength: count, maxLength: count });
    const property = fc.property(effects, three(between(0.7, 1.3)), between(0, 3), (own, factors, mu) => {
      const onBackground = own.map((each, at) => ({ name: `a${at}`, ...each }));
      const observed = scaled(factors).map(Math.round);
      const experiment = Experiment.of(counting({ signal: [30, 35, 5], background, observed, onBackground }));
      const { value } = experiment.observed.at(mu);
      const { likelihood } = experiment;
      const axis = linearSteps(-4, 4, steps);
      const grid = count === 1 ? axis.map((a) => [a]) : axis.flatMap((a) => axis.map((b) => [a, b]));
      const gradient = new Float64Array(1 + count);
      const lowest = Math.min(...grid.map((point) => likelihood.value(Float64Array.of(mu, ...point), gradient)));
      expect(value).toBeLessThan(lowest + 1e-3);
    });
    fc.assert(property, { seed: 1, numRuns });
  });

  test("that are equal do not hold a fit on the ridge between them", () => {
    const onBackground = [{ name: "a", type: "histosys", up: [130], down: [130] }];
    const { observed } = Experiment.of(counting({ signal: [5], background: [100], observed: [130], onBackground }));
    // At α = ±1 the count is met, at the price of one half.
    expect(observed.at(0).value).toBeLessThan(0.5);
  });
});

describe("data far from the model", () => {
  const model = (share) =>
    counting({
      signal: [40, 90, 160, 110, 70],
      background: [12000, 3500, 900, 120, 12],
      errors: [80, 40, 25, 8, 2.5],
      observed: [12000, 3500, 900, 120, 12].map((events) => Math.round(share * events)),
    });

  test.each([0.1, 0.3, 0.6, 0.9])(
    "with %f of the background give a limit by toys near that by formulae",
    async (share) => {
      const [toys, formulae] = await Promise.all(
        [{ toys: 2000, method: "toys" }, { method: "asymptotic" }].map((options) => limit(model(share), options)),
      );
      // No experiment can exclude fewer than three events, and in the far tail CLs is the likelihood ratio.
      expect(toys.observed * 470).toBeGreaterThan(2.9);
      expectNear(toys.observed, formulae.observed, 0.15);
    },
  );

  test("give a finite discovery significance by toys", async () => {
    const misfit = counting({
      signal: [1, 5, 10],
      background: [400, 100, 20],
      errors: [40, 10, 5],
      observed: [900, 20, 70],
    });
    const [toys, formulae] = await Promise.all(
      [{ toys: 4000, method: "toys" }, { method: "asymptotic" }].map((options) => significance(misfit, options)),
    );
    expectNear(toys.observed.discovery, formulae.observed.discovery, 0.05);
  });
});

describe("the goodness of fit", () => {
  function judge(counts, seed = 0) {
    const measurement = new Measurement(counting(counts));
    return goodnessOfFit(measurement, measurement.fit(measurement.likelihood.observedData()), seed);
  }

  test("at large counts is the tail of χ², less a degree for μ", () => {
    const { p, deviance, degrees_of_freedom } = judge({
      signal: [0, 0, 50],
      background: [1e6, 4e6, 1e4],
      errors: [1000, 0, 0],
      observed: [1e6 + 2000, 4e6 - 2000, 10_100],
    });
    expectNear(deviance, 2000 ** 2 / 2e6 + 1, 0.002);
    expect(degrees_of_freedom).toBe(2);
    expectNear(p, chiSquaredTail(3, 2), 0.005);
  });

  test("at small counts is the Poisson sum, which χ² is not", () => {
    const { p, toys } = judge({ signal: [0, 1e-9], background: [0.05, 1e-9], observed: [1, 0] });
    const exact = 1 - Math.exp(logPoisson(0, 0.05));
    expect(Math.abs(p - exact)).toBeLessThan(4 * Math.sqrt(exact / toys));
  });

  test("calls about one good fit in ten worse than p = 0.1, in many sparse bins", () => {
    const background = linearSteps(0.2, 3, 30);
    const random = randomStream(1, "good fits");
    const count = 300;
    const low = Array.from({ length: count }, (_, seed) => {
      const observed = background.map((mean) => poissonVariate(random, mean));
      return Number(judge({ signal: background.toReversed(), background, observed }, seed).p < 0.1);
    });
    expect(Math.abs(sum(low) / count - 0.1)).toBeLessThan(3 * Math.sqrt(0.09 / count));
  });
});

test("a staterror that channels share is numbered by their names, in a combination too", () => {
  const channel = (name) => ({
    ...counting({ signal: [1], background: [50], onBackground: [{ name: "st", type: "staterror", errors: [1] }] })
      .channels[0],
    name,
  });
  const plain = counting({ signal: [1], background: [9] });
  const model = {
    ...plain,
    channels: [channel("counts"), channel("control")],
    parameters: { st: { sigmas: [0.01, 0.3] } },
  };
  const combined = combineModels([
    { name: "a", model },
    { name: "b", model: plain },
  ]);
  for (const each of [model, combined]) {
    const widths = new NegativeLogLikelihood(each).layout.binFactors.flat().map(({ name, scale }) => [name, scale]);
    expect(widths).toEqual([
      ["st[1]", 0.3],
      ["st[0]", 0.01],
    ]);
  }
});
