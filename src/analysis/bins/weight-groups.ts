import type { Numbers } from "../../events/columns.ts";
import { BinFinder } from "../../numerics/histogram.ts";
import { asFloats, type Floats } from "../../numerics/vectors.ts";
import type { WeightedScores } from "./sums.ts";

/** The scores of a sample, whose weights are 0 where a cut fails. */
export interface CutScores extends WeightedScores {
  name: string;
  /** The weights without that cut, if there is one. */
  uncut?: Numbers;
}

/** A tail is fitted to this many events. */
export const LAST_EVENTS = 10;

/** A sample may mix processes or slices, so its events are grouped by weight, within this factor. */
export const GROUP_RATIO = 4;
const MOST_GROUPS = 32;

/** Where some events lie along the score. */
export interface ScoreCounts {
  events: number;
  /** Σw². */
  squares: number;
  /** The events in each bin. */
  counts: Float64Array;
  /** The logits of the last few and of the one before them, in rising order. -Infinity where there are too few. */
  last: Float64Array;
}

/** The events of one sample that weigh about the same. */
export interface WeightGroup {
  sample: string;
  passed: ScoreCounts;
  uncut: ScoreCounts;
}

/** The least and the greatest size of the weights that are not 0. */
export interface SizeRange {
  lightest: number;
  heaviest: number;
}

export function sizeRange(weights: Floats): SizeRange {
  let [lightest, heaviest] = [Infinity, 0];
  for (let event = 0; event < weights.length; event++) {
    const size = Math.abs(weights[event]);
    if (size > heaviest) heaviest = size;
    if (size < lightest && size > 0) lightest = size;
  }
  return { lightest, heaviest };
}

/** Events at a logit of ±Infinity lie where only one class can be, and belong to no tail. */
export function countScores(events: WeightedScores, floors: Float64Array, edges: number[]): ScoreCounts[] {
  const [logits, weights] = [events.logits, events.weights].map(asFloats);
  const groups = Array.from(floors, () => ({
    events: 0,
    squares: 0,
    counts: new Float64Array(edges.length - 1),
    last: new Float64Array(LAST_EVENTS + 1).fill(-Infinity),
  }));
  const finder = new BinFinder(edges);
  for (let event = 0; event < weights.length; event++) {
    const size = Math.abs(weights[event]);
    const logit = logits[event];
    if (size === 0 || !Number.isFinite(logit)) continue;
    let rank = 0;
    while (size <= floors[rank]) rank++;
    const group = groups[rank];
    group.events++;
    group.squares += size * size;
    group.counts[finder.find(logit)]++;
    if (logit <= group.last[0]) continue;
    group.last[0] = logit;
    group.last.sort();
  }
  return groups.map((group) => ({ ...group, squares: group.squares * events.scale ** 2 }));
}

export const addScoreCounts = (first: ScoreCounts, second: ScoreCounts): ScoreCounts => ({
  events: first.events + second.events,
  squares: first.squares + second.squares,
  counts: first.counts.map((count, bin) => count + second.counts[bin]),
  last: Float64Array.of(...first.last, ...second.last)
    .sort()
    .slice(first.last.length),
});

/** Above which size of weight each group starts, from the heaviest down. */
export function floorsOf({ lightest, heaviest }: SizeRange): Float64Array {
  const bounds = Array.from({ length: MOST_GROUPS - 1 }, (_, rank) => heaviest / GROUP_RATIO ** (rank + 1));
  return Float64Array.of(...bounds.filter((bound) => bound >= lightest), 0);
}

export const groupsOf = (sample: string, passed: ScoreCounts[], uncut: ScoreCounts[]): WeightGroup[] =>
  passed
    .map((_, rank) => ({ sample, passed: passed[rank], uncut: uncut[rank] }))
    .filter((group) => group.uncut.squares > 0);

/** The groups of these samples, in bins of the logit. A lone sample of like weights is not counted, and gives none. */
export function weightGroups(samples: CutScores[], edges: number[], isAlone = samples.length === 1): WeightGroup[] {
  return samples.flatMap((scores) => {
    const floors = floorsOf(sizeRange(asFloats(scores.uncut ?? scores.weights)));
    if (isAlone && floors.length === 1) return [];
    const passed = countScores(scores, floors, edges);
    return groupsOf(
      scores.name,
      passed,
      scores.uncut ? countScores({ ...scores, weights: scores.uncut }, floors, edges) : passed,
    );
  });
}
