import { expect, test } from "vitest";
import { networkLearner } from "../../../src/learning/network/learner.ts";
import { NetworkObjective } from "../../../src/learning/network/objective.ts";
import { makeTrainingSet } from "../../../src/learning/training-set.ts";
import { makeWork } from "../../support/work.ts";
import { excessLoss, gaussian, gaussianClasses, learn, makeClass } from "./problems.ts";

const network = { method: "network" };
/** Fitting k free parameters to n events costs k/2n in held-out loss. Each model here sees 42.5% of both classes. */
const costOf = (parameters, eventsAClass) => parameters / (2 * 0.85 * eventsAClass);

/** The mean of a measure of the held-out logits over several dealings of the folds, where one alone is too noisy. */
async function meanOverSeeds(count, problem, measure) {
  let sum = 0;
  for (let seed = 1; seed <= count; seed++) sum += measure((await learn(problem, network, { seed })).logits);
  return sum / count;
}

test("it learns the Gaussian log-ratio, and is calibrated", async () => {
  const problem = gaussianClasses(40_000, [0.3, 0.3, 0.3, 0.3]);
  const { logits, fitted } = await learn(problem, network);
  expect(excessLoss(problem, logits)).toBeLessThan(costOf(100, 40_000));
  // The background, reweighted by a true ratio, is the signal.
  expect(logits[1].reduce((sum, logit) => sum + Math.exp(logit), 0) / 40_000).toBeCloseTo(1, 1);
  expect(fitted.description).toEqual({ method: "network", summary: "a network of 32 + 32 hidden units" });
});

test("a hundred events teach it most of what they can", async () => {
  const problem = gaussianClasses(50, [1]);
  const { logits } = await learn(problem, { ...network, folds: 4 });
  // The true ratio's loss is 0.356, so this is two thirds of the way there from knowing nothing.
  expect(excessLoss(problem, logits)).toBeLessThan(0.11);
});

test("a few hundred signal events against a large background", async () => {
  const means = [0.3, 0.3, 0.3, 0.3, 0.3];
  const problem = { ...gaussianClasses(50_000, means), signal: makeClass("few", 500, gaussian(means)) };
  const mean = await meanOverSeeds(5, problem, (logits) => excessLoss(problem, logits));
  // With so much background, these are worth 1,000 events a class.
  expect(mean).toBeLessThan(costOf(30, 1000));
});

test("it finds three features among a hundred", async () => {
  const problem = gaussianClasses(4000, [0.5, 0.5, 0.5, ...new Array(97).fill(0)]);
  const { logits } = await learn(problem, network);
  // No worse than the right model, a linear one, would do if it could not drop features.
  expect(excessLoss(problem, logits)).toBeLessThan(costOf(100, 4000));
});

test("units, offsets and heavy tails do not matter", async () => {
  const disguise = ([a, b, c]) => [1e-12 * a, 1e4 + b, Math.exp(3 * c)];
  const [signal, background] = [0.4, -0.4].map((mean) =>
    makeClass(`at ${mean}`, 10_000, (random) => disguise(gaussian([mean, mean, mean])(random))),
  );
  const problem = { signal, background, truth: ([a, b, c]) => 0.8 * (1e12 * a + b - 1e4 + Math.log(c) / 3) };
  expect(excessLoss(problem, (await learn(problem, network)).logits)).toBeLessThan(costOf(100, 10_000));
});

test("a missing value tells what its absence means", async () => {
  const [signal, background] = [0.6, 0.2].map((share) =>
    makeClass(`missing ${share}`, 10_000, (random) => [random.uniform() < share ? Number.NaN : random.normal()]),
  );
  const problem = { signal, background, truth: ([x]) => Math.log(Number.isNaN(x) ? 3 : 0.5) };
  expect(excessLoss(problem, (await learn(problem, network)).logits)).toBeLessThan(costOf(30, 10_000));
});

test("negative weights subtract", async () => {
  // The background is 1.25 N(−0.5, 1) − 0.25 N(−0.5, 0.25): a dip that only its negative events make.
  const wide = makeClass("wide", 25_000, gaussian([-0.5]));
  const narrow = makeClass("narrow", 5000, (random) => [-0.5 + random.normal() / 2]);
  const background = {
    values: [Float32Array.of(...wide.values[0], ...narrow.values[0])],
    weights: Float64Array.of(...wide.weights, ...narrow.weights.map((weight) => -weight)),
    ids: Uint32Array.of(...wide.ids, ...narrow.ids),
  };
  const truth = ([x]) => x - Math.log(1.25 - 0.5 * Math.exp(-1.5 * (x + 0.5) ** 2));
  const problem = { signal: makeClass("signal", 20_000, gaussian([0.5])), background, truth };
  // 13,333 effective events. Dropping the negative ones would cost 0.004.
  expect(await meanOverSeeds(3, problem, (logits) => excessLoss(problem, logits))).toBeLessThan(costOf(30, 13_333));
});

test("it learns a tail that only very light events describe", async () => {
  const signal = makeClass("peak", 10_000, (random) => [9 + random.normal()]);
  const flat = (random) => [14 * random.uniform()];
  const background = makeClass("falling", 30_000, flat, ([x]) => Math.exp(-x));
  const truth = signal.values[0].map((x) => x - (x - 9) ** 2 / 2 - Math.log(2 * Math.PI) / 2);
  const medianError = ([logits]) => logits.map((logit, event) => Math.abs(logit - truth[event])).sort()[5000];
  // The ratio at the peak is 3,000, and is found within 20%.
  expect(await meanOverSeeds(3, { signal, background }, medianError)).toBeLessThan(0.2);
});

test("the loss at any number of priors is least at the true ratio", () => {
  for (const priors of [1, 3, 5]) {
    for (const logit of [-4, 0, 2, 9]) {
      const objective = new NetworkObjective(priors);
      expect(objective.slope(1, Math.exp(logit), logit) + objective.slope(0, 1, logit)).toBeCloseTo(0, 10);
      const events = { labels: Uint8Array.of(1, 0), weights: Float32Array.of(Math.exp(logit), 1) };
      const [below, at, above] = [-0.01, 0, 0.01].map((shift) =>
        objective.loss(events, new Float32Array(2).fill(logit + shift)),
      );
      expect(at).toBeLessThan(Math.min(below, above));
    }
  }
});

test("the result is the same on any number of threads, and differs by seed", async () => {
  const problem = gaussianClasses(1500, [0.5, 0.2]);
  const brief = { ...network, epochs: 4, layers: [12, 5] };
  const { logits } = await learn(problem, brief);
  for (const threads of [2, 4]) expect((await learn(problem, brief, { threads })).logits).toEqual(logits);
  expect((await learn(problem, brief, { seed: 2 })).logits).not.toEqual(logits);
});

test("nothing about a fold's events reaches its model", async () => {
  const { signal, background } = gaussianClasses(1000, [0.5, 0.2]);
  const data = makeTrainingSet({ signal: [signal], background: [background] }, { seed: 1, count: 2 }, true);
  const [before] = await networkLearner.train(data, { epochs: 5 }, makeWork());
  data.folds.forEach((fold, event) => {
    const [values, row] = event < 1000 ? [signal.values[0], event] : [background.values[0], event - 1000];
    if (fold === 0) [values[row], data.weights[event]] = [1e6, 50];
  });
  expect((await networkLearner.train(data, { epochs: 5 }, makeWork()))[0]).toEqual(before);
});

test("without early stopping it runs all its epochs", async () => {
  const problem = gaussianClasses(5000, [0.5]);
  const { fitted, logits } = await learn(problem, { ...network, earlyStopping: false, epochs: 5 });
  expect(fitted.curves[0].validation).toEqual([]);
  expect(excessLoss(problem, logits)).toBeLessThan(costOf(30, 5000));
});
