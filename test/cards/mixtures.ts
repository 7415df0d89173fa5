import { inverse, Matrix } from "ml-matrix";
import { expect } from "vitest";
import { sum } from "../../src/numerics/vectors.ts";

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

const STEPS = 2000;

/** The midpoints of equal steps across a range, and their width. */
const nodesOf = ([low, high]) => ({
  xs: Array.from({ length: STEPS }, (_, at) => low + ((at + 0.5) * (high - low)) / STEPS),
  width: (high - low) / STEPS,
});

export const normalDensity = (x, mean = 0) => Math.exp(-((x - mean) ** 2) / 2) / Math.sqrt(2 * Math.PI);

/** The normalised densities of `slideSamples`. */
export const slideDensities = [
  (x) => Math.exp(-((x - 2.5) ** 2)),
  (x) => 0.3 + Math.exp(-((x - 5) ** 2) / 5),
  (x) => Math.exp(-x),
].map((shape) => {
  const { xs, width } = nodesOf([0, 5]);
  const total = sum(xs.map(shape)) * width;
  return (x) => shape(x) / total;
});

/**
 * By quadrature, each parameter's Cramér-Rao bound `sigma`, and the scatter `noise` that a finite simulation adds.
 * `rate(point, x)` is the density of events, which is scaled to `events`. `variance(x)` is the density of Σw² in the
 * simulated prediction at the truth, in the same units.
 */
export function trueErrors({ rate, variance, truth, events, range }) {
  const names = Object.keys(truth);
  const { xs, width } = nodesOf(range);
  const scale = events / (sum(xs.map((x) => rate(truth, x))) * width);
  const means = xs.map((x) => scale * width * rate(truth, x));
  const moved = (name, by, x) => Math.log(rate({ ...truth, [name]: truth[name] + by }, x));
  const scores = new Matrix(xs.map((x) => names.map((name) => (moved(name, 1e-6, x) - moved(name, -1e-6, x)) / 2e-6)));
  const covariance = inverse(scores.transpose().mmul(scores.clone().mulColumnVector(means)));
  const influences = scores.mmul(covariance);
  const errorsOf = (at) => ({
    sigma: Math.sqrt(covariance.get(at, at)),
    noise: Math.sqrt(sum(xs.map((x, node) => influences.get(node, at) ** 2 * scale ** 2 * width * variance(x)))),
  });
  return Object.fromEntries(names.map((name, at) => [name, errorsOf(at)]));
}

/** The same for a mixture of normalised densities, from `simulated` events of each. */
export function mixtureErrors({ densities, weights, simulated, ...design }) {
  const sumOver = (point, x, term) => sum(weights(point).map((weight, at) => term(weight) * densities[at](x)));
  return trueErrors({
    ...design,
    rate: (point, x) => sumOver(point, x, (weight) => weight),
    variance: (x) => sumOver(design.truth, x, (weight) => weight ** 2 / simulated),
  });
}

/**
 * No bias, and the coverage and spread of an efficient estimator, each within four of its true errors. The pool of
 * events may add as much to the mean's variance as the experiments do. `loss` allows for a poor classifier.
 */
export function expectCalibrated(fit, errors, loss = 1) {
  const count = fit.experiments;
  for (const [name, { sigma, noise }] of Object.entries(errors)) {
    const widest = loss * sigma;
    expectWithin(fit.bias[name], 0, 4 * Math.hypot(widest * Math.sqrt(2 / count), loss * noise));
    expectWithin(fit.coverage[name], 0.683, 4 * Math.sqrt((0.683 * 0.317) / count));
    const slack = 4 / Math.sqrt(2 * count);
    expect(fit.spread[name]).toBeGreaterThan(sigma * (1 - slack));
    expect(fit.spread[name]).toBeLessThan(widest * (1 + slack));
  }
}
