import { countEvents } from "../../learning/training-set.ts";
import { clamp, sum } from "../../numerics/vectors.ts";
import type { Errors } from "../../ratios/fitting/errors.ts";
import type { Source } from "../../ratios/fitting/experiments.task.ts";
import { halvedTemplates, MOST_HALVINGS } from "../../ratios/fitting/halvings.ts";
import { predict, type Templates, tabulate } from "../../ratios/fitting/templates.ts";
import { InputError } from "../../runtime/errors.ts";
import type { RunContext } from "../card.ts";
import { loadPools } from "../mixture/model.ts";
import type { Mixture } from "../mixture/product.ts";
import { type Binning, locate } from "./binning.ts";
import type { Ensemble } from "./result.ts";

export interface Sources {
  pool: Ensemble["pool"];
  sources: Source[];
  /** The pool's variance in the mean of all the fits, as a multiple of the calibration's. */
  poolVariance: number;
}

export interface Demand {
  /** The expected events of each component. */
  amounts: number[];
  errors: Errors;
  experiments: number;
}

/** A pool stops growing at this many events, or at twice the simulation if that is more. */
const LARGEST_POOL = 1_000_000;
/** At this many times the simulation, its error is an eighth of the calibration error, which every fit has anyway. */
const LARGEST_FACTOR = 64;
/** A small simulation needs many halvings, since its halves' difference outweighs the data's fluctuation. */
const HALVINGS = { least: 16, events: 1_000_000 };
/** A cell this many errors below zero is negative in truth, and not by chance. */
const CERTAINLY_NEGATIVE = 5;

/** Where pseudo-experiments get their events: never from those that fill the templates that fit them. */
export function sourcesFor(
  mixture: Mixture,
  binning: Binning,
  demand: Demand,
  run: RunContext,
): Promise<Sources> | Sources {
  const isGenerated = mixture.samples.every((sample) => sample.redraw);
  return isGenerated ? generatedSource(mixture, binning, demand, run) : heldOutSources(binning, demand);
}

/** Fresh events, so many that the pool adds no more to the error of the mean fit than the experiments do. */
async function generatedSource(mixture: Mixture, binning: Binning, demand: Demand, run: RunContext): Promise<Sources> {
  const { statistical, calibration } = demand.errors;
  const ratios = calibration.map((error, at) => (error / statistical[at]) ** 2 || 0);
  const wanted = Math.max(demand.experiments, 100) * Math.max(...ratios);
  // In steps, so that similar fits share one pool.
  const stepped = 2 ** (Math.ceil(2 * Math.log2(Math.max(wanted, 1 / 4))) / 2);
  const factor = Math.min(stepped, LARGEST_FACTOR, Math.max(2, LARGEST_POOL / countEvents(binning.pools)));
  const pool = await run.stored(["pool", ...binning.key, binning.recipe.rule, mixture.ranges, factor], async () => {
    run.progress({ stage: "Drawing fresh events" });
    const samples = mixture.samples.map((sample) => sample.redraw?.(1, factor) ?? sample);
    const recipe = {
      ...binning.recipe,
      factors: binning.recipe.factors.map((row) =>
        row.map((own, at) => (own * samples[at].scale) / mixture.samples[at].scale),
      ),
    };
    const pools = await loadPools(samples, mixture.training.features, recipe, run);
    const cells: Int16Array[] = [];
    for (const events of pools) cells.push(await locate(binning, events));
    return tabulate(pools, cells, binning.cells.count);
  });
  const source = { templates: binning.templates, expected: expectedIn(pool, demand.amounts) };
  return { pool: "generated", sources: [source], poolVariance: 1 / factor };
}

/**
 * Files cannot give fresh events, so experiments come from one half of the simulation and are fitted with the other.
 * Each halving is also used the other way round, which cancels the halves' chance difference in the mean fit. The
 * lots play no part in the classifiers, their calibration or the cells, so none of those can favour a half.
 */
function heldOutSources({ pools, cellsOfPools, cells }: Binning, { amounts, experiments }: Demand): Sources {
  const affordable = clamp(HALVINGS.events / countEvents(pools), HALVINGS.least, MOST_HALVINGS);
  const halvings = Math.ceil(Math.min(affordable, experiments / 2));
  const sources = halvedTemplates(pools, cellsOfPools, cells.count, halvings).map((halves) => {
    if (!halves.every(({ probabilities }) => probabilities.every(Number.isFinite))) {
      throw new InputError("A component has too few events to draw experiments from half of them. Simulate more.");
    }
    // The fit must allow for the fluctuation of both halves.
    const covariances = halves[0].covariances.map((own, at) => own + halves[1].covariances[at]);
    return halves.map((half, side) => ({
      templates: { ...half, covariances },
      expected: expectedIn(halves[1 - side], amounts),
    }));
  });
  return { pool: "held out", sources: sources.flat(), poolVariance: 0 };
}

function expectedIn(pool: Templates, amounts: number[]): Float64Array {
  const { expected, variances } = predict(pool, amounts);
  if (expected.some((mean, cell) => mean < -CERTAINLY_NEGATIVE * Math.sqrt(variances[cell]))) {
    throw new InputError("The density is negative in places at this point, so no events can be drawn. Choose another.");
  }
  const positive = expected.map((mean) => Math.max(0, mean));
  const scale = sum(expected) / sum(positive);
  return positive.map((mean) => mean * scale);
}
