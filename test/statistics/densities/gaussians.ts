import { normalCdf } from "../../../src/numerics/normal.ts";
import { randomStream } from "../../../src/runtime/random.ts";
import { logitGrid } from "../../../src/statistics/densities/grid.ts";
import { tallyScores } from "../../../src/statistics/densities/tally.ts";

/** Ways to weigh simulated events, each with a mean of 1. */
export const WEIGHTS = {
  equal: () => 1,
  "log-normal": (random) => Math.exp(random.normal() - 0.5),
  negative: (random) => (random.uniform() < 0.25 ? -2 : 2),
};

/** The true logits of two unit Gaussians `separation` apart: normal, with mean ±d²/2 and width d. */
export function drawLogits({ sign, separation, events, total, weights = "equal" }, random) {
  return {
    logits: Float64Array.from({ length: events }, () => separation * (random.normal() + (sign * separation) / 2)),
    weights: Float64Array.from({ length: events }, () => WEIGHTS[weights](random)),
    scale: total / events,
  };
}

/** The true share of the class in each cell, with the tails in the end cells. */
export function trueShares(edges, { sign, separation }) {
  const below = edges.map((edge) => normalCdf(edge / separation - (sign * separation) / 2));
  return edges
    .slice(1)
    .map((_, cell) => (cell + 2 < edges.length ? below[cell + 1] : 1) - (cell > 0 ? below[cell] : 0));
}

/** The paper's model, with S = 500 and B = 50,000, as `buildRegion` takes it. */
export function gaussianTallies({ dim, events, seed = 1, cells = 64, weights, grid }) {
  const random = randomStream(seed, "gaussians");
  const common = { separation: 0.6 * Math.sqrt(dim), events, weights };
  const signal = drawLogits({ ...common, sign: 1, total: 500 }, random);
  const background = drawLogits({ ...common, sign: -1, total: 50_000 }, random);
  grid ??= logitGrid({ signal: [signal.logits], background: [background.logits] }, cells);
  const processes = (name, scores) => [{ name, nominal: tallyScores(scores, grid), variations: [] }];
  return { grid, signal: processes("s", signal), background: processes("b", background) };
}
