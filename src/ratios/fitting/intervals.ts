import { type Paths, regionWithin, triangulate } from "../../numerics/contours.ts";
import { logGammaTail } from "../../numerics/gamma.ts";
import { findRoot } from "../../numerics/roots.ts";
import { linearSteps } from "../../numerics/vectors.ts";
import type { Range } from "../region.ts";
import type { Fitter, Held } from "./fitter.ts";
import { CONTOUR_LEVELS, INTERVAL_LEVELS, TOP_LEVEL } from "./levels.ts";

const SEARCH_STEPS = 25;

export interface Profile {
  /** The stretches inside each level. There are several where the likelihood has several maxima. */
  inner: Range[];
  outer: Range[];
  traced: Range[];
  curve: { x: number[]; y: number[] };
}

const ascending = (values: number[]): number[] => [...new Set(values)].sort((a, b) => a - b);

const stepsThrough = (stretches: Range[], count: number): number[] =>
  stretches.flatMap(([low, high]) => linearSteps(low, high, Math.max(7, Math.round(count / stretches.length))));

export function profileOf(fitter: Fitter, parameter: number): Profile {
  const known = new Map<number, number>();
  const at = (value: number): number => {
    if (!known.has(value)) known.set(value, fitter.profile([[parameter, value]]));
    return known.get(value) as number;
  };
  const minima = fitter.minima.map(({ point }) => point[parameter]);
  const coarse = ascending([...linearSteps(...fitter.ranges[parameter], SEARCH_STEPS), ...minima]);
  const traced = stretchesBelow(at, coarse, TOP_LEVEL);
  const isInView = (value: number): boolean => value >= traced[0][0] && value <= traced[traced.length - 1][1];
  const x = ascending([...coarse.filter(isInView), ...stepsThrough(traced, 41)]);
  return {
    inner: stretchesBelow(at, x, INTERVAL_LEVELS.inner),
    outer: stretchesBelow(at, x, INTERVAL_LEVELS.outer),
    traced,
    curve: { x, y: x.map(at) },
  };
}

/** Where a curve lies below a level, given rising nodes that include a point of each such stretch. */
function stretchesBelow(curve: (value: number) => number, nodes: number[], level: number): Range[] {
  // Rounding ends the search for a crossing once it is found to 10⁻⁵ standard deviations.
  const excess = (value: number): number => Math.round(1e5 * (Math.sqrt(curve(value)) - Math.sqrt(level)));
  const inside = nodes.map((node) => excess(node) < 0);
  const ends = nodes.flatMap((node, at) => {
    const crossing = at > 0 && inside[at] !== inside[at - 1] ? [findRoot(excess, nodes[at - 1], node)] : [];
    return [...crossing, ...(inside[at] && (at === 0 || at === nodes.length - 1) ? [node] : [])];
  });
  return Array.from({ length: ends.length / 2 }, (_, stretch) => [ends[2 * stretch], ends[2 * stretch + 1]]);
}

/** The 68% and 95% regions of two parameters, with any others profiled. */
export function contoursOf(fitter: Fitter, axes: number[], profiles: Profile[]): Record<"inner" | "outer", Paths> {
  const steps = fitter.ranges.length === 2 ? 71 : 21;
  const [across, up] = axes.map((parameter) => stepsThrough(profiles[parameter].traced, steps));
  // To and fro, so that each fit starts from its neighbour's.
  const x = up.flatMap((_, row) => (row % 2 === 0 ? across : across.toReversed()));
  const y = up.flatMap((value) => across.map(() => value));
  // The root of −2 ln λ is nearly linear between grid points.
  const values = x.map((_, at) => {
    const held = axes.map((parameter, axis) => [parameter, [x, y][axis][at]] as const);
    return Math.sqrt(Math.min(fitter.profile(held, true), 1e6));
  });
  const mesh = triangulate(x, y);
  const contour = (level: number): Paths => regionWithin(mesh, { values, high: Math.sqrt(level) });
  return { inner: contour(CONTOUR_LEVELS.inner), outer: contour(CONTOUR_LEVELS.outer) };
}

export interface Test {
  /** −2 ln λ. */
  q: number;
  logP: number;
}

/**
 * The p-value of a point, from χ² with a degree of freedom for each parameter that it names. At the end of one
 * parameter's range, half of all experiments lose that degree (Chernoff, 1954).
 */
export function testPoint(fitter: Fitter, held: Held): Test {
  const q = fitter.profile(held);
  if (q === Infinity) return { q, logP: -Infinity };
  if (q < 1e-6) return { q, logP: 0 };
  const logTail = (degrees: number): number => (degrees === 0 ? -Infinity : logGammaTail(degrees / 2, q / 2));
  const [logP, logFewer] = [logTail(held.length), logTail(held.length - 1)];
  const isAtEnd = held.some(([parameter, value]) => fitter.ranges[parameter].includes(value));
  return { q, logP: isAtEnd ? logP + Math.log((1 + Math.exp(logFewer - logP)) / 2) : logP };
}
