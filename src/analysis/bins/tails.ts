// A well simulated background can fill the top bins by itself, while a heavy one that truly dominates there has no
// events left. Any sample has about one event's weight beyond its highest score, and this says how far that reaches.
import { sum } from "../../numerics/vectors.ts";
import { addBins, regroup } from "./sums.ts";
import { LAST_EVENTS, type ScoreCounts, type WeightGroup } from "./weight-groups.ts";

/** What the events of one sample that weigh about the same should give where they are sparse. */
export interface Tail {
  sample: string;
  /** Their root mean square weight. */
  weight: number;
  /** How many are expected in each bin. It is too low where they are many. */
  expected: number[];
  /** How many were counted there. Absent if they are distributed like the bulk of their sample. */
  counted?: number[];
}

/** The events expected in each bin, by an exponential in the logit that is fitted to the last few. */
function exponentialTail({ last }: ScoreCounts, edges: number[]): number[] | undefined {
  const [start, ...beyond] = last.filter(Number.isFinite);
  if (beyond.length === 0) return undefined;
  const reach = sum(beyond.map((logit) => logit - start)) / beyond.length;
  const above = edges.map((edge, index) => {
    if (index === edges.length - 1) return 0;
    return index === 0 || edge <= start ? beyond.length : beyond.length * Math.exp((start - edge) / reach);
  });
  return above.slice(1).map((next, bin) => above[bin] - next);
}

/** The same below the tail, where a bin may be empty by chance, from the number of bins that hold the nearest few. */
function acrossGaps({ counts, last: [start] }: ScoreCounts, edges: number[]): number[] {
  const first = counts.findIndex((count) => count > 0);
  return Array.from(counts, (count, bin) => {
    if (start === -Infinity || bin < first || edges[bin] > start) return 0;
    let [near, reach] = [count, 0];
    for (; near < LAST_EVENTS; reach++) near += (counts[bin - reach - 1] ?? 0) + (counts[bin + reach + 1] ?? 0);
    return LAST_EVENTS / (2 * reach + 1);
  });
}

/** Undefined for a single event. */
function extended(scores: ScoreCounts, edges: number[]): number[] | undefined {
  const gaps = acrossGaps(scores, edges);
  return exponentialTail(scores, edges)?.map((count, bin) => Math.max(count, gaps[bin]));
}

/** Kolmogorov's distance times √n, which chance passes once in a hundred times. */
const UNLIKE = 1.63;

/** The events expected in each bin if they are distributed as `other` is, unless their scores tell them apart. */
function borrowed(own: ScoreCounts, other: ScoreCounts): number[] | undefined {
  if (other === own) return undefined;
  let [gap, distance] = [0, 0];
  own.counts.forEach((count, bin) => {
    gap += count / own.events - other.counts[bin] / other.events;
    distance = Math.max(distance, Math.abs(gap));
  });
  if (distance > UNLIKE * Math.sqrt(1 / own.events + 1 / other.events)) return undefined;
  return Array.from(other.counts, (count) => (count * own.events) / other.events);
}

const mostNumerous = (groups: WeightGroup[]): ScoreCounts =>
  groups.map(({ passed }) => passed).reduce((most, scores) => (scores.events > most.events ? scores : most));

const weightOf = ({ squares, events }: ScoreCounts): number => Math.sqrt(squares / events);

/**
 * Weights that are merely spread, as by scale factors, leave a few events in the heaviest groups, and an exponential
 * from those would reach much too far. So a group that is distributed like the bulk of its sample is expected to
 * give no more than that bulk's shape says. A sample of one event can only follow the bulk of the whole background.
 */
function tailOf({ sample, passed }: WeightGroup, groups: WeightGroup[], edges: number[]): Tail {
  const bulk = mostNumerous(groups.filter((group) => group.sample === sample));
  const alike = borrowed(passed, bulk.events > 1 ? bulk : mostNumerous(groups));
  const expected = extended(passed, edges)?.map((count, bin) => Math.min(count, alike?.[bin] ?? count));
  const counted = alike ? undefined : [...passed.counts];
  return { sample, weight: weightOf(passed), expected: expected ?? alike ?? [], counted };
}

/**
 * A group that a cut has emptied may have run out before it. It is given its density without the cut, times the share
 * of the other events that pass in each bin, and at most the one event that any sample has beyond its last.
 */
function lostTail({ sample, uncut }: WeightGroup, passing: number[], edges: number[]): Tail {
  const beyond = extended(uncut, edges);
  const expected = passing.map((share, bin) => share * Math.max(uncut.counts[bin], beyond?.[bin] ?? 0));
  const excess = Math.max(1, sum(expected));
  return { sample, weight: weightOf(uncut), expected: expected.map((count) => count / excess) };
}

/** The tails of a background's samples, in bins of the logit. Events that all weigh alike need none. */
function upwardTails(groups: WeightGroup[], edges: number[]): Tail[] {
  const left = groups.filter(({ passed }) => passed.events > 0);
  if (groups.length < 2 || left.length === 0) return [];
  const [passed, uncut] = (["passed", "uncut"] as const).map((key) => addBins(left.map((one) => [...one[key].counts])));
  const passing = passed.map((count, bin) => (count > 0 ? count / uncut[bin] : 0));
  return groups.flatMap((group) => {
    if (left.includes(group)) return [tailOf(group, left, edges)];
    // A rare weight that is distributed like the events that are left has not run out before them.
    const isCovered = left.some((other) => other.sample === group.sample && borrowed(group.uncut, other.uncut));
    return isCovered ? [] : [lostTail(group, passing, edges)];
  });
}

/** The edges of the same bins in the negated observable. */
export const mirrored = (edges: number[]): number[] => edges.map((edge) => -edge).reverse();

/**
 * The same, or for an observable that tells at both ends, where a heavy sample may also run out downwards, if the
 * groups are given in the `mirrored` bins too.
 */
export function tailsOfGroups(groups: WeightGroup[], edges: number[], mirroredGroups?: WeightGroup[]): Tail[] {
  const upward = upwardTails(groups, edges);
  if (!mirroredGroups) return upward;
  const downward = upwardTails(mirroredGroups, mirrored(edges));
  return upward.map((tail) => {
    const other = downward.find(({ sample, weight }) => sample === tail.sample && weight === tail.weight);
    return { ...tail, expected: tail.expected.map((count, bin) => Math.max(count, other?.expected.at(-1 - bin) ?? 0)) };
  });
}

/**
 * A bin that passes for well simulated on a few heavy events has often drawn fewer than its share, and more so with
 * trees, which give their highest scores to the places that those events left empty.
 */
const SHORTFALL_EVENTS = 2;
/** Beyond this many, the variance comes from the neighbouring bins alone, as it does for a single sample. */
const FEW_EVENTS = 20;

/** The least variance that a tail gives the bins from `from` up to `to`. */
export function tailVariance({ weight, expected, counted = [] }: Tail, from: number, to: number): number {
  const count = sum(counted.slice(from, to));
  const few = count > 0 ? Math.min(FEW_EVENTS, count + SHORTFALL_EVENTS) : 0;
  return weight ** 2 * Math.max(sum(expected.slice(from, to)), few);
}

export const tailsVariance = (tails: Tail[], from: number, to: number): number =>
  sum(tails.map((tail) => tailVariance(tail, from, to)));

export const regroupTail = (tail: Tail, borders: number[]): Tail => ({
  ...tail,
  expected: regroup(tail.expected, borders),
  counted: tail.counted && regroup(tail.counted, borders),
});
