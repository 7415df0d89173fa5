import { addScaled, dot, sum } from "../../numerics/vectors.ts";
import { project, type Shares, type Sketch } from "../shares.ts";
import type { Information } from "./information.ts";

/**
 * A partition of events by their learned shares, as a tree of planes. An event at node i goes on to
 * `children[2i + 1]` if `planes[i] · shares` is positive, and else to `children[2i]`. A child of ~c is the cell c.
 */
export interface Cells {
  count: number;
  planes: Float64Array[];
  children: number[];
}

const MOST_CELLS = 256;
/** A split must gain this share of the information, and several times what the simulation's noise would fake. */
const LEAST_GAIN = 1e-4;
const GAIN_OVER_NOISE = 3;
const REFINEMENTS = 3;
const THRESHOLDS = 24;

interface Split {
  gain: number;
  plane: Float64Array;
  below: Float64Array;
  above: Float64Array;
}

interface Leaf {
  /** Indices into the sketch. */
  events: Int32Array;
  /** Its place in `children`. */
  slot: number;
  split: Split | undefined;
}

/**
 * Splits the events, always where that gains most, into cells that keep nearly all their information on the
 * parameters. Only the learned shares guide it and not the events' labels, so it cannot chase their fluctuations.
 */
export function growCells(sketch: Sketch, information: Information, parameterCount: number): Cells {
  const splitter = new Splitter(sketch, information);
  const leafOf = (events: Int32Array, slot: number): Leaf => ({ events, slot, split: splitter.bestSplit(events) });
  const leaves = [leafOf(Int32Array.from(sketch.weights.keys()), -1)];
  const [planes, children]: [Float64Array[], number[]] = [[], []];
  const worthwhile = Math.max(LEAST_GAIN, GAIN_OVER_NOISE * information.noise);
  while (leaves.length < MOST_CELLS) {
    const gains = leaves.map(({ split }) => split?.gain ?? 0);
    const chosen = gains.indexOf(Math.max(...gains));
    const { events, slot, split } = leaves[chosen];
    // However weak the shapes' difference, there are enough cells to fit every parameter.
    if (!split || (split.gain < worthwhile && leaves.length >= 2 * parameterCount)) break;
    if (slot >= 0) children[slot] = planes.length;
    const sides = [false, true].map((side) =>
      events.filter((event) => project(split.plane, sketch.shares, event) > 0 === side),
    );
    leaves.splice(chosen, 1, ...sides.map((side, at) => leafOf(side, 2 * planes.length + at)));
    planes.push(split.plane);
  }
  for (const [cell, { slot }] of leaves.entries()) if (slot >= 0) children[slot] = ~cell;
  return { count: leaves.length, planes, children };
}

export function cellsOfEvents({ planes, children }: Cells, shares: Shares, componentCount: number): Int16Array {
  const cells = new Int16Array(shares.length / componentCount);
  if (planes.length === 0) return cells;
  for (let event = 0; event < cells.length; event++) {
    let node = 0;
    do node = children[2 * node + Number(project(planes[node], shares, event) > 0)];
    while (node >= 0);
    cells[event] = ~node;
  }
  return cells;
}

const minus = (first: Float64Array, second: Float64Array): Float64Array => first.map((value, k) => value - second[k]);

/** Two-means clustering in the Bregman divergence of the information, whose borders are planes (Banerjee, 2005). */
class Splitter {
  readonly #sketch: Sketch;
  readonly #information: Information;
  readonly #size: number;

  constructor(sketch: Sketch, information: Information) {
    this.#sketch = sketch;
    this.#information = information;
    this.#size = sketch.shares.length / sketch.weights.length;
  }

  bestSplit(events: Int32Array): Split | undefined {
    const whole = new Float64Array(this.#size);
    for (let at = 0; at < events.length; at++) this.#add(whole, events[at]);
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

  /** Towards the most unusual of a few events, each taken to fill a cell of this size. */
  #firstDirection(events: Int32Array, whole: Float64Array): Float64Array {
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

  #bestThreshold(events: Int32Array, whole: Float64Array, direction: Float64Array): Split | undefined {
    const heights = new Float64Array(events.length);
    for (let at = 0; at < events.length; at++) heights[at] = project(direction, this.#sketch.shares, events[at]);
    const thresholds = thresholdsAmong(heights);
    const slices = Array.from({ length: thresholds.length + 1 }, () => new Float64Array(this.#size));
    for (let at = 0; at < events.length; at++) {
      let slice = 0;
      while (slice < thresholds.length && heights[at] > thresholds[slice]) slice++;
      this.#add(slices[slice], events[at]);
    }
    const [unsplit, below] = [this.#information.of(whole), new Float64Array(this.#size)];
    let best: Split | undefined;
    for (const [slice, threshold] of thresholds.entries()) {
      addScaled(below, 1, slices[slice]);
      const above = minus(whole, below);
      const gain = this.#information.of(below) + this.#information.of(above) - unsplit;
      if (gain <= (best?.gain ?? 0)) continue;
      // An event's shares sum to 1, so the threshold can go into the plane.
      best = { gain, plane: direction.map((value) => value - threshold), below: below.slice(), above };
    }
    return best;
  }

  #add(sums: Float64Array, event: number): void {
    const { shares, weights } = this.#sketch;
    for (let k = 0; k < sums.length; k++) sums[k] += weights[event] * shares[event * sums.length + k];
  }
}

/** Values between the heights, closer together in rank towards both ends, where rare events can matter most. */
function thresholdsAmong(heights: Float64Array): number[] {
  const stride = Math.ceil(heights.length / 2000);
  const sorted = heights.filter((_, at) => at % stride === 0).sort();
  const thresholds = new Set<number>();
  for (let step = 1; step < THRESHOLDS; step++) {
    const rank = Math.floor(sorted.length * Math.sin((Math.PI * step) / (2 * THRESHOLDS)) ** 2);
    const next = sorted.findIndex((height) => height > sorted[rank] + 1e-6 * Math.abs(sorted[rank]));
    if (next > 0) thresholds.add((sorted[next - 1] + sorted[next]) / 2);
  }
  return [...thresholds];
}
