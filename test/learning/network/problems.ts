import { crossFit, scoreEvents } from "../../../src/learning/crossfit.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { makeWork } from "../../support/work.ts";

/** A class of events. `draw` gives one event's features, and `weigh` its weight. */
export function makeClass(name, count, draw, weigh = () => 1) {
  const random = randomStream(1, name);
  const rows = Array.from({ length: count }, () => draw(random));
  return {
    values: rows[0].map((_, feature) => Float32Array.from(rows, (row) => row[feature])),
    weights: Float64Array.from(rows, (row) => weigh(row, random)),
    ids: Uint32Array.from(rows, () => random.uint32()),
  };
}

export const gaussian = (means) => (random) => means.map((mean) => mean + random.normal());

/** Unit Gaussians at ± these means, whose log-ratio is 2 m·x. */
export const gaussianClasses = (count, means) => ({
  signal: makeClass("signal", count, gaussian(means)),
  background: makeClass("background", count, gaussian(means.map((mean) => -mean))),
  truth: (row) => row.reduce((sum, value, feature) => sum + 2 * means[feature] * value, 0),
});

/** Cross-fits, and scores both classes. */
export async function learn({ signal, background }, settings, options) {
  const work = makeWork(options);
  try {
    const fitted = await crossFit({ signal: [signal], background: [background] }, { folds: 2, ...settings }, work);
    const logits = [await scoreEvents(fitted, signal, work), await scoreEvents(fitted, background, work)];
    return { fitted, logits };
  } finally {
    work.threads.close();
  }
}

/** How far the held-out cross-entropy lies above that of the true ratio. Knowing nothing costs ln 2 in all. */
export function excessLoss({ signal, background, truth }, logits) {
  const loss = (logit) => Math.log1p(Math.exp(logit));
  const ofClass = ({ values, weights }, scores, sign) => {
    const excess = (event) => loss(sign * scores[event]) - loss(sign * truth(values.map((column) => column[event])));
    return weights.reduce((sum, weight, event) => sum + weight * excess(event), 0) / weights.reduce((a, b) => a + b);
  };
  return (ofClass(signal, logits[0], -1) + ofClass(background, logits[1], 1)) / 2;
}
