import { crossFit, scoreEvents } from "../../src/learning/crossfit.ts";
import { roc } from "../../src/numerics/ranking.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { makeWork } from "../support/work.ts";

/** `count` events, each given by `draw(random, index)` as its weight followed by its features. */
export function makeEvents(name, count, draw) {
  const random = randomStream(1, name);
  const rows = Array.from({ length: count }, (_, index) => draw(random, index));
  const [weights, ...values] = rows[0].map((_, column) => Float64Array.from(rows, (row) => row[column]));
  return { weights, values, ids: Uint32Array.from(rows, () => random.uint32()) };
}

/** Unit Gaussians at ±mean in every dimension. Their log-ratio is 2 × mean × Σx. */
export function gaussians(count, dimensions, mean) {
  const at = (centre) => (random) => [1, ...Array.from({ length: dimensions }, () => centre + random.normal())];
  return { signal: makeEvents("signal", count, at(mean)), background: makeEvents("background", count, at(-mean)) };
}

/** Trains, and gives the held-out logits, their AUC, and `at`, the mean over the folds of the logit at a point. */
export async function learn({ signal, background }, settings, options = {}) {
  const work = makeWork(options);
  const fitted = await crossFit({ signal: [signal], background: [background] }, settings, work);
  const logits = {
    signal: await scoreEvents(fitted, signal, work),
    background: await scoreEvents(fitted, background, work),
  };
  work.threads.close();
  const { auc, aucError } = roc({
    signal: { values: logits.signal, weights: signal.weights },
    background: { values: logits.background, weights: background.weights },
  });
  const at = async (...point) => {
    const copies = makeEvents("probe", 100, () => [1, ...point]);
    return (await scoreEvents(fitted, copies, makeWork())).reduce((sum, logit) => sum + logit) / 100;
  };
  return { fitted, logits, auc, aucError, at };
}

/** A background of exp(-x), simulated evenly up to x = 20, and a signal with a peak at 16 on a broad tail. */
export const steeplyFalling = (signalCount = 10_000) => ({
  signal: makeEvents("peak", signalCount, (random) => [
    1,
    random.uniform() < 0.3 ? -3 * Math.log(random.uniform()) : 16 + 0.5 * random.normal(),
  ]),
  background: makeEvents("slope", 2 * signalCount, (random) => {
    const x = 20 * random.uniform();
    return [Math.exp(-x), x];
  }),
  logRatio: (x) => Math.log(0.1 * Math.exp(-x / 3) + (0.7 * Math.exp(-2 * (x - 16) ** 2)) / Math.sqrt(Math.PI / 2)) + x,
});
