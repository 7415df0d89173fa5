import { indicesBetween } from "../../learning/indices.ts";
import { addScaled, countBelow, dot, sum } from "../../numerics/vectors.ts";
import { project, type Shares, type Sketch } from "../../ratios/shares.ts";
import type { Information } from "./information.ts";

/**
 * A partition of events by their learned shares, as a tree of planes. An event at node i goes on to
 * `children[2i + 1]` if `planes[i] · shares` is positive, and else to `children[2i]`. A child of ~c is the bin c.
 */
export interface Partition {
  count: number;
  /** Where the events of each group start, which is a child too. */
  roots: number[];
  planes: Float64Array[];
  children: number[];
}

/** What a bin tells of the parameters, given the sums of its events' shares. */
export type BinWorth = Pick<Information, "noise" | "rankOf" | "of" | "gradient">;

type Points = Pick<Sketch, "weights" | "shares">;

/** Splitting ends at this many bins or at this gain, as a share of the information, unless much of that is still lost. */
const ENOUGH = { bins: 256, gain: 1e-4, lost: 0.06 };
const MOST_BINS = 2048;
/** A split must gain several times what the simulation's noise would fake. */
const GAIN_OVER_NOISE = 3;
const REFINEMENTS = 3;
const THRESHOLDS = 24;

/** What is asked of a partition besides its gains. */
export interface PartitionDemand {
  leastBins: number;
  /** Of each event of the sketch. No bin holds events of two groups. */
  groups?: { count: number; ofEvents: Uint16Array };
}

interface Split {
  gain: number;
  plane: Float64Array;
  below: Float64Array;
  above: Float64Array;
}

interface Leaf {
  /** Indices into the sketch. */
  events: Uint32Array;
  /** Its place in `children` or, as ~slot, in `roots`. */
  slot: number;
  split: Split | undefined;
}

/**
 * Splits the events, always where that gains most, into bins that keep nearly all their information on the
 * parameters. Only the learned shares guide it and not the events' labels, so it cannot chase the labels'
 * fluctuations. The bins are numbered from those that lower the first parameter to those that raise it.
 */
export function growPartition(
  sketch: Points,
  information: BinWorth,
  parameterCount: number,
  { leastBins, groups }: PartitionDemand = { leastBins: 0 },
): Partition {
  const splitter = new Splitter(sketch, information);
  const leafOf = (events: Uint32Array, slot: number): Leaf => ({ events, slot, split: splitter.bestSplit(events) });
  const all = indicesBetween(0, sketch.weights.length);
  const leaves = Array.from({ length: groups?.count ?? 1 }, (_, group) =>
    leafOf(inGroup(all, group, groups?.ofEvents), ~group),
  );
  const partition: Omit<Partition, "count"> = { roots: [], planes: [], children: [] };
  const { roots, planes, children } = partition;
  const link = (slot: number, child: number): void => {
    if (slot < 0) roots[~slot] = child;
    else children[slot] = child;
  };
  const isWorthwhile = (gain: number): boolean => {
    // However weak the shapes' difference, there are enough bins to fit every parameter.
    if (leaves.length < Math.max(leastBins, 2 * parameterCount)) return true;
    if (gain < GAIN_OVER_NOISE * information.noise) return false;
    // In d dimensions, n bins lose a share that falls as n^(−2/d) (Zador, 1982), so it follows from the gain of one more.
    const lost = (gain * leaves.length * parameterCount) / 2;
    return lost > ENOUGH.lost || (gain >= ENOUGH.gain && leaves.length < ENOUGH.bins);
  };
  while (leaves.length < MOST_BINS) {
    const gains = leaves.map(({ split }) => split?.gain ?? 0);
    const chosen = gains.indexOf(Math.max(...gains));
    const { events, slot, split } = leaves[chosen];
    if (!(split && isWorthwhile(split.gain))) break;
    link(slot, planes.length);
    const sides = divide(events, split.plane, sketch.shares);
    leaves.splice(chosen, 1, ...sides.map((side, at) => leafOf(side, 2 * planes.length + at)));
    planes.push(split.plane);
  }
  const ranked = leaves.map((leaf) => ({ ...leaf, rank: information.rankOf(splitter.probabilitiesOf(leaf.events)) }));
  for (const [bin, { slot }] of ranked.sort((a, b) => a.rank - b.rank).entries()) link(slot, ~bin);
  return { count: leaves.length, ...partition };
}

const inGroup = (events: Uint32Array, group: number, groups?: Uint16Array): Uint32Array =>
  groups ? events.filter((event) => groups[event] === group) : events;

/** Reorders the events in place, and gives those below the plane and those above it, each in their old order. */
function divide(
  events: Uint32Array,
  plane: Float64Array,
  shares: Shares,
  spare: Uint32Array = new Uint32Array(events.length),
): Uint32Array[] {
  let below = 0;
  for (let at = 0; at < events.length; at++) {
    // Written to both sides and kept on one, because a branch on the side cannot be predicted.
    const event = events[at];
    events[below] = event;
    spare[at - below] = event;
    below += 1 - Number(project(plane, shares, event) > 0);
  }
  events.set(spare.subarray(0, events.length - below), below);
  return [events.subarray(0, below), events.subarray(below)];
}

/** The events that go down the tree together. Their shares stay in the processor's cache. */
const BLOCK = 16_384;

export function binsOfEvents(
  { roots, planes, children }: Partition,
  shares: Shares,
  componentCount: number,
  groups?: Uint16Array,
): Uint16Array {
  const bins = new Uint16Array(shares.length / componentCount);
  const spare = new Uint32Array(BLOCK);
  const send = (events: Uint32Array, node: number): void => {
    if (node < 0) {
      for (let at = 0; at < events.length; at++) bins[events[at]] = ~node;
      return;
    }
    const [below, above] = divide(events, planes[node], shares, spare);
    send(below, children[2 * node]);
    send(above, children[2 * node + 1]);
  };
  for (let start = 0; start < bins.length; start += BLOCK) {
    const events = indicesBetween(start, Math.min(start + BLOCK, bins.length));
    for (const [group, root] of roots.entries()) send(inGroup(events, group, groups), root);
  }
  return bins;
}

const minus = (first: Float64Array, second: Float64Array): Float64Array => first.map((value, k) => value - second[k]);

/** Two-means clustering in the Bregman divergence of the information, whose borders are planes (Banerjee, 2005). */
class Splitter {
  readonly #sketch: Points;
  readonly #information: BinWorth;
  readonly #size: number;

  constructor(sketch: Points, information: BinWorth) {
    this.#sketch = sketch;
    this.#information = information;
    this.#size = sketch.shares.length / sketch.weights.length;
  }

  /** Under each component. */
  probabilitiesOf(events: Uint32Array): Float64Array {
    return this.#sumBetween(new Float64Array(), events, new Float64Array(events.length));
  }

  bestSplit(events: Uint32Array): Split | undefined {
    const whole = this.probabilitiesOf(events);
    let direction = this.#firstDirection(events, whole);
    let best: Split | undefined;
    for (let refinement = 0; refinement < REFINEMENTS; refinement++) {
      const split = this.#bestThreshold(events, whole, direction);
      if (!split || split.gain <= (best?.gain ?? 0)) break;
      best = split;
      direction = minus(this.#information.gradient(split.above), this.#information.gradient(split.below));
    }
    return best;
  }

  /** Towards the most unusual of a few events, each taken to fill a bin of this size. */
  #firstDirection(events: Uint32Array, whole: Float64Array): Float64Array {
    const { shares } = this.#sketch;
    const [centre, mass] = [this.#information.gradient(whole), sum(whole)];
    let farthest = { distance: 0, direction: new Float64Array(this.#size) as Float64Array };
    for (let at = 0; at < events.length; at += Math.ceil(events.length / 8)) {
      const alike = whole.map((_, k) => mass * shares[events[at] * this.#size + k]);
      const direction = minus(this.#information.gradient(alike), centre);
      const distance = dot(direction, minus(alike, whole));
      if (distance > farthest.distance) farthest = { distance, direction };
    }
    return farthest.direction;
  }

  #bestThreshold(events: Uint32Array, whole: Float64Array, direction: Float64Array): Split | undefined {
    const heights = heightsOf(events, direction, this.#sketch.shares);
    const thresholds = thresholdsAmong(heights);
    const slices = this.#sumBetween(thresholds, events, heights);
    const [unsplit, below] = [this.#information.of(whole), new Float64Array(this.#size)];
    let best: Split | undefined;
    for (const [slice, threshold] of thresholds.entries()) {
      addScaled(below, 1, slices.subarray(slice * this.#size));
      const above = minus(whole, below);
      const gain = this.#information.of(below) + this.#information.of(above) - unsplit;
      if (gain <= (best?.gain ?? 0)) continue;
      // An event's shares sum to 1, so the threshold can go into the plane.
      best = { gain, plane: direction.map((value) => value - threshold), below: below.slice(), above };
    }
    return best;
  }

  /** By slice and then component, the probability of the events whose heights lie between two thresholds. */
  #sumBetween(thresholds: Float64Array, events: Uint32Array, heights: Float64Array): Float64Array {
    const { shares, weights } = this.#sketch;
    const size = this.#size;
    const sums = new Float64Array((thresholds.length + 1) * size);
    for (let at = 0; at < events.length; at++) {
      const event = events[at];
      const start = countBelow(thresholds, heights[at]) * size;
      for (let k = 0; k < size; k++) sums[start + k] += weights[event] * shares[event * size + k];
    }
    return sums;
  }
}

function heightsOf(events: Uint32Array, direction: Float64Array, shares: Shares): Float64Array {
  const heights = new Float64Array(events.length);
  for (let at = 0; at < events.length; at++) heights[at] = project(direction, shares, events[at]);
  return heights;
}

/** Values between the heights, closer together in rank towards both ends, where rare events can matter most. */
function thresholdsAmong(heights: Float64Array): Float64Array {
  const stride = Math.ceil(heights.length / 2000);
  const sorted = new Float64Array(Math.ceil(heights.length / stride) || 0);
  for (let at = 0; at < sorted.length; at++) sorted[at] = heights[at * stride];
  sorted.sort();
  const thresholds = new Set<number>();
  for (let step = 1; step < THRESHOLDS; step++) {
    const height = sorted[Math.floor(sorted.length * Math.sin((Math.PI * step) / (2 * THRESHOLDS)) ** 2)];
    const next = countBelow(sorted, height + 1e-6 * Math.abs(height) + Number.MIN_VALUE);
    if (next > 0 && next < sorted.length) thresholds.add((sorted[next - 1] + sorted[next]) / 2);
  }
  return Float64Array.from(thresholds);
}
