import { expect } from "vitest";

/** The one-dimensional components of Pavez and Cranmer. */
export const slideSamples = (events) => `
sample: f0
generate: {events: ${events}, density: "exp(-(x1 - 2.5)**2)", range: [0, 5]}
---
sample: f1
generate: {events: ${events}, density: "0.3 + exp(-(x1 - 5)**2 / 5)", range: [0, 5]}
---
sample: f2
generate: {events: ${events}, density: "exp(-x1)", range: [0, 5]}
`;

export const slideMixture = (method) => `
mixture: mix
components: {f0: c, f1: 0.3 * (1 - c), f2: 0.7 * (1 - c)}
free: {c: [-0.2, 1]}
method: ${method}
`;

export const cards = (...parts) =>
  parts
    .flat()
    .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
    .join("\n---\n");

export const gaussian = (sample, mean, events, more = {}) => ({
  sample,
  generate: { events, gaussian: { mean, dim: Array.isArray(mean) ? mean.length : 1 } },
  ...more,
});

export function expectWithin(value, target, tolerance) {
  expect(Math.abs(value - target), `${value} against ${target}`).toBeLessThan(tolerance);
}

/** No bias beyond four of its errors, and coverage within four of its own, where the calibration error is small. */
export function expectCalibrated(fit) {
  for (const name of Object.keys(fit.truth)) {
    expectWithin(fit.bias[name], 0, 4 * Math.hypot(fit.bias_error[name], fit.error.calibration[name]));
    expectWithin(fit.coverage[name], 0.683, 4 * fit.coverage_error[name]);
    expectWithin(fit.spread[name], fit.error.statistical[name], 4 * fit.spread_error[name]);
  }
}
