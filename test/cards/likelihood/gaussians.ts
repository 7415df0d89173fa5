import { expect } from "vitest";

/** The paper's model in two dimensions, as samples `s` and `b` and a classifier `c`. Its optimum is Z = 3.162. */
export const gaussians = ({ events = 200_000, method = "method: exact", signal = 500 } = {}) => `
sample: s
generate: {events: ${events}, gaussian: {mean: 0.3, dim: 2}}
yield: ${signal}
---
sample: b
generate: {events: ${events}, gaussian: {mean: -0.3, dim: 2}}
yield: 50000
---
classifier: c
signal: s
background: b
${method}
---
`;

/** A likelihood of this name and these keys, and its significance as `z_NAME`. */
export const tested = (name, keys, options = "") =>
  `likelihood: ${name}\n${keys}\n---\nsignificance: z_${name}\nlikelihood: ${name}\n${options}\n---\n`;

export const expectNear = (value, target, relative) => expect(Math.abs(value / target - 1)).toBeLessThan(relative);

/** Three times the statistical error of Z with 200,000 events of each class. */
export const SIMULATION_TOLERANCE = 0.02;
