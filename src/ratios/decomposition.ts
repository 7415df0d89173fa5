import { settle } from "../learning/crossfit.ts";
import { defaultFoldCount } from "../learning/folds.ts";
import type { TrainingSettings } from "../learning/learner.ts";
import { countEvents } from "../learning/training-set.ts";
import { overlapped } from "../runtime/overlapped.ts";
import type { Work } from "../runtime/work.ts";
import { type Contrast, classesOf, learnContrast, logRatiosOf, type Sides, valuesOf } from "./contrast.ts";
import { type JointNetwork, jointShares, suitsJointNetwork, trainJointNetwork } from "./joint-network.ts";
import { type Draw, type EventSet, equalWeightsIn, eventsOf, type Pool, thin } from "./pools.ts";
import { type ComponentPair, ShareSums, type Shares } from "./shares.ts";
import { type ClassifierSummary, compareScores } from "./summary.ts";

/** A classifier for each pair of components, or for each component against an equal mixture of them all. */
export type Pairing = "all" | "reference";

export interface Decomposition {
  componentCount: number;
  contrasts: (ComponentPair & Contrast)[];
  /** In place of the contrasts. */
  joint?: JointNetwork;
}

export interface Trained {
  decomposition: Decomposition;
  /** Of each pool's events, by models that did not train on them. */
  shares: Shares[];
  summaries: ClassifierSummary[];
}

/** A network's last small gains take most of its training, and hardly narrow a fit's interval. */
const TOLERANCE = 0.015;
/** While this thread calibrates one classifier, or waits for its slowest fold, the workers go on with others. */
const PAIRS_AT_ONCE = 3;
/** Each pair under way holds arrays over all the events, so those of a larger mixture are trained in turn. */
const MOST_OVERLAPPED_EVENTS = 4_000_000;

/** The scores of a joint network are drawn for about this many events. */
const SUMMARISED_EVENTS = 4000;
const EQUAL_MIXTURE = "all components";

const pairsAtOnce = (events: number, { threads }: Work): number =>
  threads.count > 1 && events <= MOST_OVERLAPPED_EVENTS ? PAIRS_AT_ONCE : 1;

export async function decompose(
  pools: readonly Pool[],
  names: readonly string[],
  { pairing, ...given }: TrainingSettings & { pairing: Pairing },
  work: Work,
): Promise<Trained> {
  const components = [...names.keys()];
  const pairs: ComponentPair[] = components.flatMap((first): ComponentPair[] =>
    pairing === "all" ? components.slice(first + 1).map((second) => ({ first, second })) : [{ first }],
  );
  const typical = countEvents(components.flatMap((own) => eventsOf(pools, own))) / names.length;
  // All the classifiers have the same folds, and the more there are to train, the sooner two folds must do.
  const asked = {
    ...given,
    tolerance: TOLERANCE,
    folds: given.folds ?? defaultFoldCount(typical * Math.max(1, pairs.length / 3)),
  };
  const sidesOf = sideMaker(pools, typical);
  // All the classifiers read the same features, so what `auto` chooses for the first serves for the others.
  const settings = asked.method === "auto" ? await settle(classesOf(pools, sidesOf(pairs[0])), asked, work) : asked;
  if (pairing === "reference" && suitsJointNetwork(pools, settings)) {
    return decomposeJointly(pools, names, { ...settings, folds: asked.folds }, work);
  }
  const labels = pairs.map(({ first, second }) => ({
    first: names[first],
    second: second === undefined ? EQUAL_MIXTURE : names[second],
  }));
  const shareSums = pools.map(({ ids }) => new ShareSums(ids.length, names.length));
  const contrasts: Decomposition["contrasts"] = [];
  const summaries: ClassifierSummary[] = [];
  const progress = (): void => {
    const { first, second } = labels[summaries.length];
    work.progress({ stage: `Training ${first} against ${second}`, fraction: summaries.length / pairs.length });
  };
  // TensorFlow.js keeps its state in globals, so a thread must finish one model before it begins another.
  const atOnce = settings.method === "tensorflow" ? 1 : pairsAtOnce(countEvents(pools), work);
  const learned = overlapped(pairs, atOnce, async (pair) => {
    const sides = sidesOf(pair);
    return { pair, sides, ...(await learnContrast(pools, sides, settings, { ...work, progress })) };
  });
  for await (const { pair, sides, contrast, logRatios } of learned) {
    for (const [pool, sums] of shareSums.entries()) sums.add(pair, logRatios[pool]);
    contrasts.push({ ...pair, ...contrast });
    const scores = compareScores(valuesOf(sides.first, logRatios), valuesOf(sides.second, logRatios));
    summaries.push({ ...labels[summaries.length], method: contrast.fitted.description.method, ...scores });
  }
  const shares = shareSums.map((sums) => sums.shares());
  return { decomposition: { componentCount: names.length, contrasts }, summaries, shares };
}

async function decomposeJointly(
  pools: readonly Pool[],
  names: readonly string[],
  settings: TrainingSettings & { folds: number },
  work: Work,
): Promise<Trained> {
  const size = names.length;
  const joint = await trainJointNetwork(pools, size, settings, work);
  const shares: Shares[] = [];
  for (const pool of pools) shares.push(await jointShares(joint, pool, 0, work));
  const totals = pools.map(equalWeightsIn);
  const draws = thin(pools, totals, SUMMARISED_EVENTS * Math.sqrt(pools.length));
  const summaries = names.map((first, component): ClassifierSummary => {
    const all = draws.map(({ rows, weights }, pool) => {
      const values = new Float32Array(rows.length);
      for (let at = 0; at < rows.length; at++) values[at] = Math.log(size * shares[pool][rows[at] * size + component]);
      return { values, weights };
    });
    const own = draws.flatMap(({ rows, weights }, pool) => {
      const member = pools[pool].members.find((one) => one.component === component)?.weights;
      if (!member) return [];
      return {
        ...all[pool],
        weights: weights.map((weight, at) => (weight * member[rows[at]]) / totals[pool][rows[at]]),
      };
    });
    return { first, second: EQUAL_MIXTURE, method: "network", ...compareScores(own, all) };
  });
  return { decomposition: { componentCount: size, contrasts: [], joint }, summaries, shares };
}

/** Draws the two classes of a pair. The equal mixture gets about `typical` events. */
function sideMaker(pools: readonly Pool[], typical: number): (pair: ComponentPair) => Sides {
  const side = (own: number | undefined): Draw[] => {
    const weights = pools.map((pool) =>
      own === undefined
        ? equalWeightsIn(pool)
        : (pool.members.find(({ component }) => component === own)?.weights ?? new Float64Array()),
    );
    return thin(pools, weights, own === undefined && pools.length > 1 ? typical : Infinity);
  };
  // A side is kept only if other pairs have it too.
  const kept = new Map<number | undefined, Draw[]>();
  const remembered = (own: number | undefined): Draw[] => {
    if (!kept.has(own)) kept.set(own, side(own));
    return kept.get(own) as Draw[];
  };
  return ({ first, second }) => ({
    first: second === undefined ? side(first) : remembered(first),
    second: remembered(second),
  });
}

/** The shares of any events, by the models of the fold that is `foldShift` after each one's own. */
export async function sharesOf(
  decomposition: Decomposition,
  events: EventSet,
  foldShift: number,
  work: Work,
): Promise<Shares> {
  if (decomposition.joint) return jointShares(decomposition.joint, events, foldShift, work);
  const sums = new ShareSums(events.ids.length, decomposition.componentCount);
  const scored = overlapped(decomposition.contrasts, pairsAtOnce(events.ids.length, work), async (contrast) => ({
    contrast,
    logRatios: await logRatiosOf(contrast, events, foldShift, work),
  }));
  for await (const { contrast, logRatios } of scored) sums.add(contrast, logRatios);
  return sums.shares();
}
