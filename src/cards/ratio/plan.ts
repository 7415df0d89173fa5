import type { Numbers } from "../../events/columns.ts";
import { binCentres } from "../../numerics/histogram.ts";
import { type Roc, roc } from "../../numerics/ranking.ts";
import { amountsOf, scaledTo } from "../../ratios/amounts.ts";
import { binned, edgesFor, joined, type WeightedColumn } from "../../ratios/histograms.ts";
import { type Pool, weightsIn } from "../../ratios/pools.ts";
import { InputError, unknownName } from "../../runtime/errors.ts";
import type { Plan, PlanContext, RunContext } from "../card.ts";
import { modelOf } from "../mixture/model.ts";
import { trainableMixture, wholePoint } from "../mixture/points.ts";
import { decomposedRatios, directRatios, exactRatios, type Hypotheses, type LogRatios } from "./estimates.ts";
import type { ByEstimate, RatioResult, Trend } from "./report.ts";
import type { RatioSettings } from "./schema.ts";

export function planRatio(settings: RatioSettings, context: PlanContext): Plan<RatioResult, undefined> {
  const mixture = trainableMixture(settings.mixture, context);
  const keys = ["numerator", "denominator"] as const;
  const points = keys.map((key) => wholePoint(mixture, key, settings[key], context));
  if (points[0].every((value, at) => value === points[1][at])) {
    context.problem(["numerator"], "The numerator and the denominator are the same point. Change one.");
  }
  const names = mixture.samples.map(({ name }) => name);
  const { signal } = settings;
  if (signal !== undefined && !names.includes(signal)) {
    context.problem(["signal"], unknownName(`"${signal}" is not a component of "${mixture.name}".`, signal, names));
  }
  async function run(work: RunContext): Promise<RatioResult> {
    const model = await context.at(["mixture"], () => modelOf(mixture, work));
    const fractionsAt = (side: number): Promise<number[]> =>
      context.at([keys[side]], () => {
        const fractions = scaledTo(1, amountsOf(model.recipe.rule))(points[side]);
        if (fractions.every(Number.isFinite)) return fractions;
        throw new InputError("The weights do not sum to a positive number at this point. Choose another.");
      });
    const fractions: Hypotheses["fractions"] = [await fractionsAt(0), await fractionsAt(1)];
    return evaluate({ mixture, model, fractions }, settings, work);
  }
  return { product: undefined, run };
}

const mapEstimates = <From, To>(values: ByEstimate<From>, change: (value: From) => To): ByEstimate<To> =>
  Object.fromEntries(Object.entries(values).map(([estimate, value]) => [estimate, change(value)])) as ByEstimate<To>;

async function evaluate(hypotheses: Hypotheses, settings: RatioSettings, run: RunContext): Promise<RatioResult> {
  const { mixture, model, fractions } = hypotheses;
  const { pools, summaries } = model;
  const { features, settings: training } = mixture.training;
  const direct = settings.direct && training ? await directRatios(hypotheses, training, run) : undefined;
  const exact = await exactRatios(hypotheses, run);
  const estimates = {
    decomposed: decomposedRatios(hypotheses),
    ...(direct && { direct: direct.logRatios }),
    ...(exact && { exact }),
  };
  const [above, below] = fractions.map((own) => pools.map((pool) => weightsIn(pool, own)));
  const sample = mixture.samples.findIndex(({ name }) => name === settings.signal);
  const signal = sample < 0 ? above : onlySample(pools, sample, (await mixture.samples[sample].load([], run)).weights);
  const curves = mapEstimates(
    estimates,
    (ratios): Roc => roc({ signal: joined(weighted(ratios, signal)), background: joined(weighted(ratios, below)) }),
  );

  const feature = pools.map(({ values }) => values[0]);
  const edges = edgesFor(weighted(feature, below));
  const [top, bottom] = [above, below].map((weights) => binned(weighted(feature, weights), edges).sums);
  return {
    numerator: settings.numerator,
    denominator: settings.denominator,
    signal: settings.signal ?? "the numerator",
    auc: mapEstimates(curves, ({ auc }) => auc),
    auc_error: mapEstimates(curves, ({ aucError }) => aucError),
    direct_skill: direct?.skill,
    roc: mapEstimates(curves, ({ signalEfficiency, backgroundEfficiency }) => ({
      signalEfficiency,
      backgroundEfficiency,
    })),
    along: {
      ...trend(estimates, Math.exp, weighted(feature, below), edges),
      feature: features[0],
      simulated: top.map((share, bin) => (bottom[bin] > 0 ? share / bottom[bin] : Number.NaN)),
    },
    against_exact: exact && trend(estimates, Number, weighted(exact, below), edgesFor(weighted(exact, below))),
    classifiers: summaries,
    warnings: [],
  };
}

/** For each pool, the weights of one sample, or none. */
const onlySample = (pools: Pool[], sample: number, weights: Numbers): Numbers[] =>
  pools.map(({ samples }) => (samples.includes(sample) ? weights : new Float64Array()));

const weighted = (values: Numbers[], weights: Numbers[]): WeightedColumn[] =>
  values.map((own, pool) => ({ values: own, weights: weights[pool] }));

/** The weighted mean of a function of each estimate of ln r, in bins of `along`. */
function trend(
  estimates: ByEstimate<LogRatios>,
  of: (logRatio: number) => number,
  along: WeightedColumn[],
  edges: number[],
): Trend {
  const totals = binned(along, edges).sums;
  const means = mapEstimates(estimates, (ratios) => {
    const products = along.map(({ values, weights }, pool) => {
      const terms = new Float64Array(weights.length);
      for (let event = 0; event < terms.length; event++) {
        if (weights[event] !== 0) terms[event] = weights[event] * of(ratios[pool][event]);
      }
      return { values, weights: terms };
    });
    return binned(products, edges).sums.map((total, bin) => (totals[bin] > 0 ? total / totals[bin] : Number.NaN));
  });
  return { centres: binCentres(edges), means };
}
