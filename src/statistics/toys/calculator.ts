import { normalCdf, zOfLogTail } from "../../numerics/normal.ts";
import { findPositiveRoot } from "../../numerics/roots.ts";
import { sum } from "../../numerics/vectors.ts";
import type { Work } from "../../runtime/work.ts";
import type { Experiment } from "../experiment.ts";
import {
  BANDS,
  type Estimate,
  type ExclusionTest,
  exactly,
  MEDIAN_BAND,
  type MedianSignificance,
  transformed,
} from "../hypothesis-test.ts";
import { hasOnlyMu } from "../model.ts";
import { MU } from "../profile/layout.ts";
import { fitFailure, Profile } from "../profile/profile.ts";
import type { InferenceOptions } from "../results.ts";
import { fitCost, toyCount } from "./cost.ts";
import { Densities } from "./densities.ts";
import { blocksOf, runEnsemble } from "./ensemble.ts";
import { countRanges } from "./outcomes.ts";
import { type Distribution, type ToyTail, toyTailsOf } from "./tails.ts";
import type { ToyJob } from "./toys.task.ts";

/** Where toys are drawn. The first source is the hypothesis taken as true. */
interface Design {
  purpose: string;
  sources: { means: Float64Array; share: number }[];
  /** Each tested hypothesis takes the nuisance parameters that fit these data. */
  fittedTo: Profile;
  /** Where each toy's fit starts. */
  start: Float64Array;
  /** About the significance that is sought, if that is all. */
  z?: number;
  rough?: boolean;
}

export interface ExclusionDesign {
  /** Signal strengths near those of interest. Some toys are drawn there, for the events that a background never has. */
  drawAt: number[];
  /** Roughly the observed limit, if the observed CLs is wanted. */
  observedLimit?: number;
  /** About the significance that is sought, if no limit is. */
  z?: number;
  /** A fifth of the toys, for a curve. */
  rough?: boolean;
}

const MOST_OUTCOMES = { usual: 100_000, quick: 4000 };
/** Statistics held in memory at once. */
const MOST_STATISTICS = 20_000_000;
const LEAST_ROUGH_TOYS = 1000;
const MOST_FAILED = 0.01;
/** Past a deficit of this many standard deviations, toys are drawn about the data themselves. */
const MOST_TILT = 4;

/** Hypothesis tests by the distribution of the statistic itself: over toys, or over all outcomes where they are few. */
export class ToyCalculator {
  /** The most toys behind any number so far. It is 0 while all are exact sums. */
  drawn = 0;
  readonly #experiment: Experiment;
  readonly #options: InferenceOptions;
  readonly #work: Work;
  #failedShare = 0;

  constructor(experiment: Experiment, options: InferenceOptions, work: Work) {
    this.#experiment = experiment;
    this.#options = options;
    this.#work = work;
  }

  /** Tests values of μ, always on the same toys, so that the results lie on smooth curves. */
  exclusionTester({ drawAt, observedLimit, z, rough }: ExclusionDesign): (mus: number[]) => Promise<ExclusionTest[]> {
    const experiment = this.#experiment;
    const background = experiment.asimov(0);
    const fittedTo = experiment.observed ?? background;
    const observed = observedLimit === undefined ? undefined : experiment.observed;
    const sources = [
      { means: background.data, share: 0.8 },
      ...drawAt.map((mu) => ({ means: fittedTo.expectedAt(mu), share: 0.2 / drawAt.length })),
      ...(observed && observedLimit ? [{ means: this.#meansLike(observed, observedLimit), share: 0.4 }] : []),
    ];
    const start = background.best.x.with(MU, experiment.scale);
    const design = { purpose: "exclusion", sources, fittedTo, start, z, rough };
    return (mus) =>
      this.#summarise(design, mus, (distribution, mu) => {
        const tails = toyTailsOf(distribution, BANDS.map(normalCdf), observed?.statistic(mu));
        const expected = tails.atShares.map(({ logRatio }) => logRatio);
        return { mu, ...significanceOf(tails.atShares[MEDIAN_BAND]), expected, observed: tails.observed?.logRatio };
      });
  }

  async discovery(mu: number): Promise<MedianSignificance> {
    const signal = this.#experiment.asimov(mu);
    const truth = { mu, means: signal.data, q: signal.statistic(0) };
    const design = discoveryDesign("discovery", truth, this.#experiment.observed ?? signal);
    const [median] = await this.#summarise(design, [0], (distribution) => toyTailsOf(distribution, [0.5]).atShares[0]);
    return significanceOf(median);
  }

  /** The significance of an observed excess, from toys drawn near μ̂. */
  async observedDiscovery(observed: Profile): Promise<Estimate> {
    const [mu, q] = [observed.best.x[MU], observed.statistic(0)];
    const design = discoveryDesign("observed", { mu, means: this.#meansLike(observed, 0), q }, observed);
    const [tail] = await this.#summarise(design, [0], (each) => toyTailsOf(each, [], q).observed);
    return significanceOf(tail as ToyTail).byTail;
  }

  warnings(): string[] {
    if (this.#failedShare === 0) return [];
    return [`The fits of ${(100 * this.#failedShare).toPrecision(2)}% of the toys failed, and they were left out.`];
  }

  /**
   * A hypothesis under which the observed statistic of this μ is typical, however far the data lie from the background.
   * The best fit is not one if it describes the data badly.
   */
  #meansLike(observed: Profile, mu: number): Float64Array {
    const { likelihood, layout, scale, mostMu } = this.#experiment;
    const background = this.#experiment.asimov(0);
    const { x } = background.best;
    const excessOver = (means: Float64Array): number =>
      (mu === 0 ? 1 : -1) * (new Profile(likelihood, means, x.with(MU, scale)).statistic(mu) - observed.statistic(mu));
    const ofBackground = excessOver(background.data);
    if (Math.abs(ofBackground) < 1e-6) return background.data;
    if (ofBackground < 0) {
      const signal = (strength: number): Float64Array => observed.expectedAt(strength);
      const start = observed.best.x[MU] || scale;
      return signal(findPositiveRoot((strength) => excessOver(signal(strength)), start, 1e-3, mostMu) ?? start);
    }
    const tilted = new Densities(layout, background.data).tiltAwayFrom(background.expectedAt(mu));
    const sigma = 1 / Math.sqrt(background.statistic(mu));
    const by =
      sigma > 0 ? findPositiveRoot((trial) => -excessOver(tilted(trial)), sigma, 1e-3, MOST_TILT * sigma) : undefined;
    return by === undefined ? observed.data : tilted(by);
  }

  async #summarise<Summary>(
    design: Design,
    mus: number[],
    summary: (distribution: Distribution, mu: number) => Summary,
  ): Promise<Summary[]> {
    const { model, layout } = this.#experiment;
    const cost = fitCost(layout);
    const plan = this.#plan(design, cost);
    const { purpose, start, fittedTo } = design;
    const common = { ...plan, model, purpose, start, seed: this.#work.seed, truth: design.sources[0].means };
    const batch = Math.max(1, Math.floor(MOST_STATISTICS / sum(plan.blocks.map(({ count }) => count))));
    const rising = mus.toSorted((first, second) => first - second);
    const summaries: Summary[] = [];
    while (rising.length > 0) {
      const some = rising.splice(0, batch);
      const tested = some.map((mu) => fittedTo.expectedAt(mu));
      await runEnsemble({ ...common, mus: some, tested }, cost, this.#work, (job) => {
        const exact = plan.ranges !== undefined;
        some.forEach((mu, test) => {
          const [statistics, logTestedWeights] = [job.statistics[test], job.logTestedWeights[test]];
          if (!exact && !hasOnlyMu(model)) this.#countFailures(statistics);
          summaries.push(summary({ ...job, statistics, logTestedWeights, exact }, mu));
        });
      });
    }
    return summaries;
  }

  #plan({ sources, z, rough }: Design, cost: number): Pick<ToyJob, "sources" | "blocks" | "ranges"> {
    const { quick, toys } = this.#options;
    if (hasOnlyMu(this.#experiment.model) && toys === undefined) {
      const ranges = countRanges(sources.map(({ means }) => means));
      const count = ranges.reduce((outcomes, { size }) => outcomes * size, 1);
      const most = quick || rough ? MOST_OUTCOMES.quick : MOST_OUTCOMES.usual;
      if (count <= most) return { sources: [], blocks: blocksOf([{ count }], cost), ranges };
    }
    const count = toyCount(cost, this.#options, z);
    if (!rough) this.drawn = Math.max(this.drawn, count);
    const total = rough && !quick ? Math.min(count, Math.max(count / 5, LEAST_ROUGH_TOYS)) : count;
    const perShare = total / sum(sources.map(({ share }) => share));
    const counted = sources.map(({ means, share }) => ({ means, count: Math.max(1, Math.round(share * perShare)) }));
    return { sources: counted, blocks: blocksOf(counted, cost) };
  }

  #countFailures(statistics: Float64Array): void {
    let failed = 0;
    for (let toy = 0; toy < statistics.length; toy++) if (Number.isNaN(statistics[toy])) failed++;
    if (failed > MOST_FAILED * statistics.length) throw fitFailure(`The fits of ${failed} toys`);
    this.#failedShare = Math.max(this.#failedShare, failed / statistics.length);
  }
}

/** The signal that toys are drawn at, and about the q₀ that it gives. */
interface Excess {
  mu: number;
  means: Float64Array;
  q: number;
}

/** Weaker signals are drawn too: a background may reach the same q₀ with fewer events, in purer bins. */
function discoveryDesign(purpose: string, { mu, means, q }: Excess, fittedTo: Profile): Design {
  const weaker = [2, 8].map((by) => ({ means: fittedTo.expectedAt(mu / by), share: 0.1 }));
  // An infinite q₀ comes from a bin with no background, which the median experiment may well leave empty.
  const z = q < Infinity ? Math.sqrt(q) : 0;
  return { purpose, sources: [{ means, share: 0.8 }, ...weaker], fittedTo, start: fittedTo.at(mu).x, z };
}

/** A statistic of zero shows nothing, and one of Infinity is impossible under the tested hypothesis. */
function significanceOf({ q, logP }: ToyTail): MedianSignificance {
  const paper = transformed(q, Math.sqrt);
  const isExtreme = q.value === 0 || q.value === Infinity;
  return { byTail: isExtreme ? exactly(q.value) : transformed(logP, zOfLogTail), paper };
}
