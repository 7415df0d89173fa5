import { type Bounds, Minimiser } from "../../numerics/minimiser.ts";
import { sum } from "../../numerics/vectors.ts";
import { nearestToZero, type Range, spreadPoints } from "../region.ts";
import type { CellLikelihood } from "./likelihood.ts";

/** Parameters by index, each with the value at which it is held. */
export type Held = readonly (readonly [parameter: number, value: number])[];

export interface Minimum {
  point: number[];
  /** −ln L, which is Infinity if no allowed point was found. */
  value: number;
}

const TRIALS_PER_PARAMETER = 24;
/** On −ln L. */
const [TOLERANCE, ROUGH_TOLERANCE] = [1e-6, 3e-3];
/** A profile follows this many of the known minima, the most promising at its point. */
const PROFILE_DESCENTS = 3;
/** A search that stalls, as on a kink of blended weights, counts as done when a fresh start gains less than this. */
const STALLED = 1e-4;
const MOST_RESTARTS = 5;
/** A local minimum this far above the best, in −ln L, cannot shape any interval. */
const IRRELEVANT = 15;

/** The maximum of a likelihood that may have several, as a rate quadratic in a coupling does, and its profiles. */
export class Fitter {
  readonly ranges: readonly Range[];
  /** The distinct local minima, best first. It is empty if the fit failed. */
  readonly minima: Minimum[];
  readonly #likelihood: CellLikelihood;
  readonly #minimiser: Minimiser;
  readonly #inflations: number[];
  #latest: number[] | undefined;

  /** `descents` is how many of the trial points are followed downhill. */
  constructor(likelihood: CellLikelihood, descents: number) {
    this.ranges = likelihood.ranges;
    this.#likelihood = likelihood;
    this.#minimiser = new Minimiser(likelihood, this.ranges.length);
    this.minima = this.#search(descents);
    this.#inflations = this.minima.length > 0 ? likelihood.inflations(this.minima[0].point) : [];
  }

  /** −2 ln λ with some parameters held and the rest profiled. A `rough` one is good enough to draw. */
  profile(held: Held, rough = false): number {
    const known = [...this.minima.map(({ point }) => point), ...(this.#latest ? [this.#latest] : [])];
    const starts = (held.length === this.ranges.length ? known.slice(0, 1) : known)
      .map((start) => {
        const point = [...start];
        for (const [parameter, value] of held) point[parameter] = value;
        return { point, value: this.#likelihood.value(point) };
      })
      .sort(lowestFirst);
    const descend = ({ point }: Minimum): Minimum => this.#descend(point, held, rough ? ROUGH_TOLERANCE : TOLERANCE);
    const ends =
      held.length === this.ranges.length ? starts : starts.slice(0, rough ? 1 : PROFILE_DESCENTS).map(descend);
    const [lowest] = ends.sort(lowestFirst);
    this.#latest = lowest.point;
    const inflation = sum(held.map(([parameter]) => this.#inflations[parameter])) / held.length;
    return (2 * Math.max(0, lowest.value - this.minima[0].value)) / inflation;
  }

  #search(descents: number): Minimum[] {
    const points = [
      nearestToZero(this.ranges),
      ...spreadPoints(this.ranges, TRIALS_PER_PARAMETER * this.ranges.length),
    ];
    const trials = points.map((point) => ({ point, value: this.#likelihood.value(point) })).sort(lowestFirst);
    // The best trials tend to lie in one valley, so those with no better trial nearby go first.
    const reach = 1.5 * points.length ** (-1 / this.ranges.length);
    const isLeader = (at: number): boolean =>
      trials.slice(0, at).every((rival) => this.#apart(rival, trials[at]) > reach);
    const leaders = trials.filter((_, at) => isLeader(at));
    const starts = [...new Set([...leaders, ...trials])].slice(0, descents);
    const ends = starts.map(({ point }) => this.#descend(point, [], TOLERANCE)).sort(lowestFirst);
    const minima: Minimum[] = [];
    for (const end of ends.filter(({ value }) => value < ends[0].value + IRRELEVANT)) {
      if (minima.every((known) => this.#haveRidgeBetween(known, end))) minima.push(end);
    }
    return minima;
  }

  #apart(first: Minimum, second: Minimum): number {
    let most = 0;
    for (let at = 0; at < this.ranges.length; at++) {
      most = Math.max(most, Math.abs(first.point[at] - second.point[at]) / (this.ranges[at][1] - this.ranges[at][0]));
    }
    return most;
  }

  #haveRidgeBetween(lower: Minimum, higher: Minimum): boolean {
    const midway = lower.point.map((value, at) => (value + higher.point[at]) / 2);
    return this.#likelihood.value(midway) > higher.value + STALLED;
  }

  #descend(start: readonly number[], held: Held, tolerance: number): Minimum {
    const point = Float64Array.from(start);
    const bounds: Bounds = {
      lower: Float64Array.from(this.ranges, ([low]) => low),
      upper: Float64Array.from(this.ranges, ([, high]) => high),
    };
    for (const [parameter, value] of held) bounds.lower[parameter] = bounds.upper[parameter] = value;
    let previous = Infinity;
    for (let restart = 0; restart < MOST_RESTARTS; restart++) {
      const converged = this.#minimiser.minimise(point, bounds, tolerance);
      const value = converged ?? this.#likelihood.value(point);
      if (converged !== undefined || previous - value < STALLED) return { point: [...point], value };
      previous = value;
    }
    return { point: [...point], value: Infinity };
  }
}

const lowestFirst = (a: Minimum, b: Minimum): number => (a.value === b.value ? 0 : a.value - b.value);
