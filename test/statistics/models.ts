import { expect } from "vitest";
import { asymptoticDiscovery, asymptoticExclusion } from "../../src/statistics/asymptotic.ts";
import { Experiment } from "../../src/statistics/experiment.ts";
import { limitOf } from "../../src/statistics/limit.ts";
import { significanceOf } from "../../src/statistics/significance.ts";
import { makeWork } from "../support/work.ts";

const mu = { name: "mu", type: "normfactor" };

/** One channel with a signal and a background. */
export const counting = ({ signal, background, observed, errors, onSignal = [], onBackground = [] }) => ({
  pois: ["mu"],
  channels: [
    {
      name: "counts",
      observed,
      templates: [
        { name: "signal", yields: signal, modifiers: [mu, ...onSignal] },
        {
          name: "background",
          yields: background,
          modifiers: [...(errors ? [{ name: "error", type: "shapesys", errors }] : []), ...onBackground],
        },
      ],
    },
  ],
});

export const limit = (model, { seed, threads, ...options } = {}) =>
  limitOf(model, options, makeWork({ seed, threads }));

export const significance = (model, { seed, ...options } = {}) => significanceOf(model, options, makeWork({ seed }));

export const asimovExclusion = (model, at) => asymptoticExclusion(Experiment.of(model), at).paper.value;

export const asimovDiscovery = (model, at) => asymptoticDiscovery(Experiment.of(model), at);

/** Each number is within a relative tolerance of its target. */
export function expectNear(values, targets, tolerance) {
  const [actual, wanted] = [[values].flat(), [targets].flat()];
  expect(actual).toHaveLength(wanted.length);
  wanted.forEach((target, index) => {
    expect(Math.abs(actual[index] - target), `${actual[index]} against ${target}`).toBeLessThanOrEqual(
      tolerance * Math.abs(target),
    );
  });
}
