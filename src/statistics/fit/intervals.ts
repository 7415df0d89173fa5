import { type Paths, regionWithin, triangulate } from "../../numerics/contours.ts";
import { findPositiveRoot, findRoot } from "../../numerics/roots.ts";
import { linearSteps } from "../../numerics/vectors.ts";
import type { Range } from "../../ratios/region.ts";
import type { ProfileLikelihood } from "./profile-likelihood.ts";

/** The two intervals or regions that are quoted, of 68.3% and of 95%. */
export type ByLevel<Value> = Record<"inner" | "outer", Value>;

export const CONFIDENCE: ByLevel<number> = { inner: 0.682689, outer: 0.95 };
/** The values of −2 ln λ that enclose them by Wilks' theorem, for one parameter and for two. */
export const INTERVAL_LEVELS: ByLevel<number> = { inner: 1, outer: 3.841459 };
const CONTOUR_LEVELS: ByLevel<number> = { inner: 2.295749, outer: 5.991465 };
/** Curves and contours are traced up to this. */
export const TOP_LEVEL = 9;

const SEARCH_STEPS = 25;
const CURVE_STEPS = 41;
/** A parameter with no range is unconstrained if the data allow this many times its error with the others held. */
const MOST_REACH = 1e6;

/** The critical values of −2 ln λ at some values of a parameter, as toys give them. */
export interface CriticalValues extends ByLevel<number[]> {
  x: number[];
}

/** The stretches inside each level are several where the likelihood has several maxima. */
export interface ParameterProfile extends ByLevel<Range[]> {
  traced: Range[];
  curve: { x: number[]; y: number[] };
  /** Present where toys take the place of Wilks' theorem. */
  critical?: CriticalValues;
}

export const hull = (stretches: readonly Range[]): Range => [stretches[0][0], stretches[stretches.length - 1][1]];

const ascending = (values: number[]): number[] => [...new Set(values)].sort((a, b) => a - b);

const stepsThrough = (stretches: Range[], count: number): number[] =>
  stretches.flatMap(([low, high]) => linearSteps(low, high, Math.max(7, Math.round(count / stretches.length))));

/** −2 ln λ along one parameter, with the others profiled. Each point is fitted once. */
export class ProfileScan {
  readonly likelihood: ProfileLikelihood;
  readonly parameter: number;
  readonly #values = new Map<number, number>();
  /** The part of the range that is scanned. It is finite, and an end is `open` if the data allow anything beyond it. */
  readonly #window: { end: number; open: boolean }[];

  /** It scans the range at once, and so may find a better fit than the likelihood knew. */
  constructor(likelihood: ProfileLikelihood, parameter: number) {
    this.likelihood = likelihood;
    this.parameter = parameter;
    const { ranged } = likelihood.fitter.likelihood.layout;
    const isSearched = ranged.includes(parameter) && likelihood.fitter.likelihood.isCurved;
    const range = likelihood.rangeOf(parameter);
    this.#window = range.map((end, side) => (isSearched ? { end, open: false } : this.#edgeTowards(end, 2 * side - 1)));
    const [low, high] = this.#window.map(({ end }) => end);
    for (const value of linearSteps(low, high, isSearched ? SEARCH_STEPS : 2)) this.at(value);
  }

  at(value: number): number {
    const { likelihood } = this;
    if (!this.#values.has(value)) {
      const q = likelihood.statistic([[this.parameter, value]]);
      this.#values.set(value, likelihood.best.value + q / 2);
    }
    return 2 * Math.max(0, (this.#values.get(value) as number) - likelihood.best.value);
  }

  /** The stretches of the 95% interval by Wilks' theorem, which take few fits. */
  allowed(): Range[] {
    return this.#stretchesBelow(this.#nodes(), () => INTERVAL_LEVELS.outer);
  }

  #nodes(): number[] {
    const minima = this.likelihood.minima.map(({ x }) => x[this.parameter]);
    const [low, high] = this.#window.map(({ end }) => end);
    return ascending([...this.#values.keys(), ...minima]).filter((value) => value >= low && value <= high);
  }

  /** The intervals by Wilks' theorem or, given `critical` values, by those. */
  profile(critical?: CriticalValues): ParameterProfile {
    const minima = this.likelihood.minima.map(({ x }) => x[this.parameter]);
    const top = Math.max(TOP_LEVEL, ...(critical?.outer ?? []));
    const traced = this.#stretchesBelow(this.#nodes(), () => top);
    const x = ascending([...stepsThrough(traced, CURVE_STEPS), ...minima.filter((value) => this.at(value) < top)]);
    const gaps = traced.slice(1).flatMap(([start], at) => linearSteps(traced[at][1], start, 5).slice(1, -1));
    const drawn = ascending([...x, ...gaps]);
    const curve = { x: drawn, y: drawn.map((value) => this.at(value)) };
    const inside = (level: keyof ByLevel<number>): Range[] => {
      const threshold = (value: number): number =>
        critical ? interpolate(critical.x, critical[level], value) : INTERVAL_LEVELS[level];
      const opened = (end: number, side: number): number =>
        this.#window[side].open && end === this.#window[side].end ? (2 * side - 1) * Infinity : end;
      return this.#stretchesBelow(this.#nodes(), threshold).map(([from, to]) => [opened(from, 0), opened(to, 1)]);
    };
    return { inner: inside("inner"), outer: inside("outer"), traced, curve, ...(critical && { critical }) };
  }

  /** Steps out from the best fit until −2 ln λ is past all levels, or the range ends. */
  #edgeTowards(bound: number, side: number): { end: number; open: boolean } {
    const { fitter, data, best } = this.likelihood;
    const centre = best.x[this.parameter];
    const room = Math.abs(bound - centre);
    const error = fitter.likelihood.errorWithOthersHeld(best.x, data, this.parameter);
    const placed = (away: number): number => (away < room ? centre + side * away : bound);
    const rise = (away: number): number => Math.sqrt(this.at(placed(away))) - Math.sqrt(2 * TOP_LEVEL);
    const away = room > 0 ? findPositiveRoot(rise, 5 * error, 0.5, Math.min(room, MOST_REACH * error)) : undefined;
    if (away !== undefined) return { end: placed(away), open: false };
    return room < Infinity ? { end: bound, open: false } : { end: placed(100 * error), open: true };
  }

  /** Where the curve lies at or below a level, given rising nodes that include a point of each such stretch. */
  #stretchesBelow(nodes: number[], level: (value: number) => number): Range[] {
    // Rounding ends the search for a crossing once it is found to 10⁻⁵ standard deviations.
    const excess = (value: number): number =>
      Math.round(1e5 * (Math.sqrt(this.at(value)) - Math.sqrt(level(value) + 1e-6)));
    const inside = nodes.map((node) => excess(node) <= 0);
    const ends = nodes.flatMap((node, at) => {
      const crossing = at > 0 && inside[at] !== inside[at - 1] ? [findRoot(excess, nodes[at - 1], node)] : [];
      const isEnd = [at === 0, at === nodes.length - 1].filter((end) => end && inside[at]);
      return [...crossing, ...isEnd.map(() => node)];
    });
    return Array.from({ length: ends.length / 2 }, (_, stretch) => [ends[2 * stretch], ends[2 * stretch + 1]]);
  }
}

/** Linear between rising nodes, and level beyond them. */
function interpolate(nodes: number[], values: number[], at: number): number {
  const above = nodes.findIndex((node) => node > at);
  if (above <= 0) return values[above === 0 ? 0 : values.length - 1];
  const share = (at - nodes[above - 1]) / (nodes[above] - nodes[above - 1]);
  return values[above - 1] + share * (values[above] - values[above - 1]);
}

/** The 68% and 95% regions of two parameters by Wilks' theorem, with any others profiled. */
export function contoursOf(
  likelihood: ProfileLikelihood,
  axes: { parameter: number; traced: Range[] }[],
): ByLevel<Paths> {
  const size = likelihood.best.x.length;
  const steps = size === 2 ? 71 : size === 3 ? 41 : 21;
  const [across, up] = axes.map(({ traced }) => stepsThrough(traced, steps));
  // To and fro, so that each fit starts from its neighbour's.
  const x = up.flatMap((_, row) => (row % 2 === 0 ? across : across.toReversed()));
  const y = up.flatMap((value) => across.map(() => value));
  // The root of −2 ln λ is nearly linear between grid points.
  const values = x.map((_, at) => {
    const held = axes.map(({ parameter }, axis) => [parameter, [x, y][axis][at]] as const);
    return Math.sqrt(Math.min(likelihood.statistic(held, true), 1e6));
  });
  const mesh = triangulate(x, y);
  const contour = (level: number): Paths => regionWithin(mesh, { values, high: Math.sqrt(level) });
  return { inner: contour(CONTOUR_LEVELS.inner), outer: contour(CONTOUR_LEVELS.outer) };
}
