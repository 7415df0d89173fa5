import type { TrainingSettings } from "../../learning/learner.ts";
import { countEvents } from "../../learning/training-set.ts";
import { roc } from "../../numerics/ranking.ts";
import { sum } from "../../numerics/vectors.ts";
import { learnContrast, valuesOf } from "../../ratios/contrast.ts";
import { joined } from "../../ratios/histograms.ts";
import { type Draw, LOTS, lotOf, type Pool, thin, weightsIn } from "../../ratios/pools.ts";
import { project, type Shares } from "../../ratios/shares.ts";
import type { RunContext } from "../card.ts";
import { exactColumns, exactShares } from "../mixture/exact.ts";
import type { Model } from "../mixture/model.ts";
import type { Mixture } from "../mixture/product.ts";

/** Two points of a mixture, as the fraction of each component at each. */
export interface Hypotheses {
  mixture: Mixture;
  model: Model;
  fractions: [numerator: number[], denominator: number[]];
}

/** ln r of each pool's events. */
export type LogRatios = Float32Array[];

/** Negative weights can leave an estimated density at or below zero. It then counts as this share of the whole. */
const LEAST_DENSITY = 1e-30;

function quotient(shares: Shares, fractions: number[][]): Float32Array {
  const [above, below] = fractions.map((own) => Float64Array.from(own));
  const logRatios = new Float32Array(shares.length / above.length);
  for (let event = 0; event < logRatios.length; event++) {
    const numerator = Math.max(LEAST_DENSITY, project(above, shares, event));
    logRatios[event] = Math.log(numerator / Math.max(LEAST_DENSITY, project(below, shares, event)));
  }
  return logRatios;
}

export const decomposedRatios = ({ model, fractions }: Hypotheses): LogRatios =>
  model.shares.map((own) => quotient(own, fractions));

/** One half of the events, with each pool at its exact share, lest a chance excess of a component pass for signal. */
function drawSide(pools: readonly Pool[], fractions: number[], side: number): Draw[] {
  const isOwn = (id: number): boolean => Number(lotOf(id, LOTS.halving) < 0.5) === side;
  const whole = pools.map((pool) => weightsIn(pool, fractions));
  const half = whole.map((own, pool) => own.map((weight, event) => (isOwn(pools[pool].ids[event]) ? weight : 0)));
  return thin(pools, half, countEvents(pools)).map(({ rows, weights }, pool) => {
    const scale = sum(whole[pool].map(Math.abs)) / sum(weights.map(Math.abs));
    return { rows, weights: weights.map((weight) => scale * weight) };
  });
}

export interface Direct {
  logRatios: LogRatios;
  /** At its own task, on held-out events: telling the numerator from the denominator. */
  skill: { auc: number; error: number };
}

/** From one calibrated classifier, trained as an analyst would: on a sample drawn from each hypothesis, with no event in both. */
export function directRatios(
  { model, fractions }: Hypotheses,
  settings: TrainingSettings,
  run: RunContext,
): Promise<Direct> {
  const { pools, key } = model;
  return run.stored(
    ["direct contrast", ...key, fractions.flat().map((fraction) => fraction.toPrecision(9))],
    async () => {
      const [first, second] = fractions.map((own, side) => drawSide(pools, own, side));
      const { logRatios } = await learnContrast(pools, { first, second }, settings, run);
      const [signal, background] = [first, second].map((side) => joined(valuesOf(side, logRatios)));
      const { auc, aucError } = roc({ signal, background });
      return { logRatios, skill: { auc, error: aucError } };
    },
  );
}

/** From the generators' densities, where those are known. */
export async function exactRatios(
  { mixture, model, fractions }: Hypotheses,
  run: RunContext,
): Promise<LogRatios | undefined> {
  const columns = exactColumns(mixture);
  if (!columns) return undefined;
  const shares = await run.kept(["exact shares", ...model.key], async () => {
    const each: Shares[] = [];
    for (const { samples } of model.pools) {
      const { values } = await mixture.samples[samples[0]].load(columns, run);
      each.push(await exactShares(mixture, model.recipe, values, run));
    }
    return each;
  });
  return shares.map((own) => quotient(own, fractions));
}
