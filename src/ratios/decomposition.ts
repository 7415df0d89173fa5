import { type Contender, settingsFor } from "../learning/auto/contenders.ts";
import { defaultFoldCount } from "../learning/folds.ts";
import type { ModelDescription, TrainingSettings } from "../learning/learner.ts";
import { countEvents } from "../learning/training-set.ts";
import { binCentres, finiteRange, linearEdges } from "../numerics/histogram.ts";
import { roc } from "../numerics/ranking.ts";
import { sum } from "../numerics/vectors.ts";
import type { Work } from "../runtime/work.ts";
import { type Contrast, learnContrast, logRatiosOf, valuesOf } from "./contrast.ts";
import { binned, edgesFor, type WeightedColumn } from "./histograms.ts";
import { type Draw, type EventSet, eventsOf, type Pool, thin, weightsIn } from "./pools.ts";
import { normalise, type Shares } from "./shares.ts";

/** A classifier for each pair of components, or for each component against an equal mixture of them all. */
export type Pairing = "all" | "reference";

/** Two components, or one and the equal mixture. */
interface Pair {
  first: number;
  second?: number;
}

export interface Decomposition {
  componentCount: number;
  contrasts: (Pair & Contrast)[];
}

/** One classifier, and the distributions of its calibrated logit. */
export interface ClassifierSummary {
  first: string;
  second: string;
  method: ModelDescription["method"];
  auc: number;
  edges: number[];
  firstShares: number[];
  secondShares: number[];
}

export interface Trained {
  decomposition: Decomposition;
  /** Of each pool's events, by models that did not train on them. */
  shares: Shares[];
  summaries: ClassifierSummary[];
}

/** A network's last small gains take most of its training, and hardly narrow a fit's interval. */
const TOLERANCE = 0.01;

export async function decompose(
  pools: readonly Pool[],
  names: readonly string[],
  { pairing, ...given }: TrainingSettings & { pairing: Pairing },
  work: Work,
): Promise<Trained> {
  const components = [...names.keys()];
  const pairs: Pair[] = components.flatMap((first): Pair[] =>
    pairing === "all" ? components.slice(first + 1).map((second) => ({ first, second })) : [{ first }],
  );
  const typical = countEvents(components.flatMap((own) => eventsOf(pools, own))) / names.length;
  // All the classifiers have the same folds, and the more there are to train, the sooner two folds must do.
  const settings = {
    ...given,
    tolerance: TOLERANCE,
    folds: given.folds ?? defaultFoldCount(typical * Math.max(1, pairs.length / 3)),
  };
  const side = (own: number | undefined): Draw[] => {
    const amounts = components.map((other) => Number(own === undefined || other === own));
    const weights = pools.map((pool) =>
      pool.members.some(({ component }) => amounts[component]) ? weightsIn(pool, amounts) : new Float64Array(),
    );
    return thin(pools, weights, own === undefined && pools.length > 1 ? typical : Infinity);
  };
  const reference = pairing === "reference" ? side(undefined) : [];
  const tallies = pools.map(({ ids }) => new Tally(ids.length, names.length));
  const trained: Omit<Trained, "shares"> = {
    decomposition: { componentCount: names.length, contrasts: [] },
    summaries: [],
  };
  for (const [index, pair] of pairs.entries()) {
    const labels = {
      first: names[pair.first],
      second: pair.second === undefined ? "all components" : names[pair.second],
    };
    const stage = `Training ${labels.first} against ${labels.second}`;
    const progress: Work["progress"] = () => work.progress({ stage, fraction: index / pairs.length });
    const sides = { first: side(pair.first), second: pair.second === undefined ? reference : side(pair.second) };
    const { contrast, logRatios } = await learnContrast(pools, sides, settled(settings, trained.summaries), {
      ...work,
      progress,
    });
    for (const [pool, tally] of tallies.entries()) tally.add(pair, logRatios[pool]);
    trained.decomposition.contrasts.push({ ...pair, ...contrast });
    const scores = compareScores(valuesOf(sides.first, logRatios), valuesOf(sides.second, logRatios));
    trained.summaries.push({ ...labels, method: contrast.fitted.description.method, ...scores });
  }
  return { ...trained, shares: tallies.map((tally) => tally.shares()) };
}

/** All the classifiers read the same features, so what `auto` chose for the first serves for the others. */
function settled(settings: TrainingSettings, [first]: ClassifierSummary[]): TrainingSettings {
  if (settings.method !== "auto" || !first) return settings;
  return { ...settingsFor(first.method as Contender, settings), method: first.method, folds: settings.folds };
}

/** The shares of any events, by the models of the fold that is `foldShift` after each one's own. */
export async function sharesOf(
  decomposition: Decomposition,
  events: EventSet,
  foldShift: number,
  work: Work,
): Promise<Shares> {
  const tally = new Tally(events.ids.length, decomposition.componentCount);
  for (const contrast of decomposition.contrasts)
    tally.add(contrast, await logRatiosOf(contrast, events, foldShift, work));
  return tally.shares();
}

/**
 * Gathers Σⱼ pⱼ/pᵢ for each component i. Its inverse is the term of Cranmer's decomposition (arXiv:1506.02169) for a
 * denominator with equal weights. Taking every ratio through that one mixture keeps the real weights out of all
 * divisions, so they may be zero or negative.
 */
class Tally {
  readonly #sums: Float32Array;
  readonly #size: number;
  /** The term j = i, which the ratio to the equal mixture holds already. */
  #ownTerm = 0;

  constructor(events: number, componentCount: number) {
    this.#sums = new Float32Array(events * componentCount);
    this.#size = componentCount;
  }

  add({ first, second }: Pair, logRatios: Float32Array): void {
    const [sums, size] = [this.#sums, this.#size];
    if (second !== undefined) this.#ownTerm = 1;
    for (let event = 0; event < logRatios.length; event++) {
      const ratio = Math.exp(logRatios[event]);
      sums[event * size + first] += 1 / ratio;
      if (second !== undefined) sums[event * size + second] += ratio;
    }
  }

  shares(): Shares {
    const sums = this.#sums;
    for (let at = 0; at < sums.length; at++) sums[at] = 1 / (this.#ownTerm + sums[at]);
    return normalise(sums, this.#size);
  }
}

const AUC_BINS = 256;

function compareScores(...sides: WeightedColumn[][]): Omit<ClassifierSummary, "first" | "second" | "method"> {
  const sharesIn = (parts: WeightedColumn[], edges: number[]): number[] => {
    const total = sum(parts.map(({ weights }) => sum(weights)));
    return binned(parts, edges).sums.map((weight) => weight / total);
  };
  const [low, high] = finiteRange(...sides.flat().map(({ values }) => values));
  const fine = linearEdges(low, high + 1e-6, AUC_BINS);
  const [signal, background] = sides.map((parts) => ({
    values: Float64Array.from(binCentres(fine)),
    weights: sharesIn(parts, fine),
  }));
  const edges = edgesFor(sides.flat());
  const [firstShares, secondShares] = sides.map((parts) => sharesIn(parts, edges));
  return { auc: roc({ signal, background }).auc, edges, firstShares, secondShares };
}
