// The allowed regions of two parameters. A coarse grid is refined only where a contour crosses it.
import { type Paths, regionWithin, triangulate } from "../../numerics/contours.ts";
import { clamp, dot, linearSteps } from "../../numerics/vectors.ts";
import type { Range } from "../../ratios/region.ts";
import { type ByLevel, hull, type ProfileScan } from "./intervals.ts";
import { between } from "./profile-likelihood.ts";

/** The roots of the values of −2 ln λ that enclose 68.3% and 95% by Wilks' theorem. The root is nearly linear. */
const HEIGHTS: ByLevel<number> = { inner: Math.sqrt(2.295749), outer: Math.sqrt(5.991465) };
/** Where the data are impossible. */
const MOST_HEIGHT = 30;
const MOST_ROUNDS = 6;
/** The grid's steps, and the least distance between points as a share of the plane. Points without a fit are cheap. */
const DETAIL = { fitted: { steps: 8, spacing: 0.03 }, direct: { steps: 25, spacing: 0.008 } };
const MOST_CORRELATION = 0.9999;

export interface ContourAxis {
  scan: ProfileScan;
  traced: Range[];
}

/** A point of the plane, also in coordinates `u` and `v` in which the region is about round, and its fit. */
interface Node {
  u: number;
  v: number;
  height: number;
  x: Float64Array;
}

/** Each parameter follows the other along its profile, and the product of the two slopes is the squared correlation. */
function correlationOf(axes: ContourAxis[]): number {
  if (axes.some(({ traced }) => traced.length > 1)) return 0;
  const [forth, back] = axes.map(({ scan, traced }, axis) => {
    const fits = scan.fitsWithin(hull(traced));
    const [own, other] = [scan, axes[1 - axis].scan].map(({ parameter }) =>
      fits.map(({ x }) => x[parameter] - scan.likelihood.best.x[parameter]),
    );
    return dot(own, other) / dot(own, own) || 0;
  });
  return Math.sign(forth) * Math.min(MOST_CORRELATION, Math.sqrt(Math.max(0, forth * back)));
}

/** The 68% and 95% regions of two parameters by Wilks' theorem, with any others profiled. */
export function contoursOf(axes: ContourAxis[]): ByLevel<Paths> {
  const { likelihood } = axes[0].scan;
  const parameters = axes.map(({ scan }) => scan.parameter);
  const box = axes.map(({ traced }) => hull(traced));
  const { steps, spacing } = likelihood.best.x.length === 2 ? DETAIL.direct : DETAIL.fitted;
  const slant = correlationOf(axes);
  const thickness = Math.sqrt(1 - slant ** 2);
  const placeOf = (x: Float64Array): Pick<Node, "u" | "v"> => {
    const [u, up] = box.map(([low, high], axis) => (x[parameters[axis]] - (low + high) / 2) / (high - low || 1));
    return { u, v: (up - slant * u) / thickness };
  };
  const nodes: Node[] = [];
  const distance = (one: Pick<Node, "u" | "v">, other: Node): number => (one.u - other.u) ** 2 + (one.v - other.v) ** 2;
  const nearestTo = (place: Pick<Node, "u" | "v">): Node =>
    nodes.reduce((best, node) => (distance(place, node) < distance(place, best) ? node : best));
  /** Gives whether the point was new. Without a known `value`, the other parameters are fitted from `start`. */
  const add = (start: Float64Array, room: number, value?: number): boolean => {
    const place = placeOf(start);
    if (nodes.some((node) => distance(place, node) < room ** 2)) return false;
    const held = parameters.map((parameter) => [parameter, start[parameter]] as const);
    const fit = value === undefined ? likelihood.profiled(held, { rough: true, near: [start] }) : { x: start, value };
    const height = Math.min(MOST_HEIGHT, Math.sqrt(2 * Math.max(0, fit.value - likelihood.best.value)));
    nodes.push({ ...place, height, x: fit.x });
    return true;
  };

  // The profile of each parameter runs along the floor of a valley, however thin that is.
  const floors = [...likelihood.minima, ...axes.flatMap(({ scan, traced }) => scan.fitsWithin(hull(traced)))];
  const isInBox = (x: Float64Array): boolean =>
    box.every(([low, high], axis) => x[parameters[axis]] >= low && x[parameters[axis]] <= high);
  for (const { x, value } of floors) if (isInBox(x)) add(x, 2 * spacing, value);
  const addAt = (across: number, up: number): void => {
    const moved = (from: Float64Array): Float64Array => from.with(parameters[0], across).with(parameters[1], up);
    add(moved(nearestTo(placeOf(moved(likelihood.best.x))).x), 1e-3 * spacing);
  };
  const [low, high] = box[1];
  for (const across of axes[0].traced.flatMap((stretch) => linearSteps(...stretch, steps))) {
    const centre = (low + high) / 2 + slant * (high - low) * placeOf(likelihood.best.x.with(parameters[0], across)).u;
    const reach = (thickness * (high - low)) / 2;
    const ups =
      slant === 0
        ? axes[1].traced.flatMap((stretch) => linearSteps(...stretch, steps))
        : [low, ...linearSteps(centre - reach, centre + reach, steps), high];
    for (const up of ups) addAt(across, clamp(up, low, high));
  }

  const meshOf = (): number[][] =>
    triangulate(
      nodes.map(({ u }) => u),
      nodes.map(({ v }) => v),
      { asGiven: true },
    ).triangles;
  for (let round = 0, isGrowing = true; isGrowing && round < MOST_ROUNDS; round++) {
    isGrowing = false;
    for (const corners of meshOf()) {
      for (const [at, corner] of corners.entries()) {
        const [one, other] = [nodes[corner], nodes[corners[(at + 1) % 3]]];
        const [inside, outside] = one.height < other.height ? [one, other] : [other, one];
        for (const level of [HEIGHTS.inner, HEIGHTS.outer]) {
          if (inside.height > level || outside.height <= level) continue;
          const share = (level - inside.height) / (outside.height - inside.height);
          const length = Math.sqrt(distance(inside, outside));
          const isLong = length > 3 * spacing;
          const start = between(inside.x, outside.x, isLong ? clamp(share, 0.35, 0.65) : share);
          if (add(start, spacing)) isGrowing = true;
        }
      }
    }
  }
  const [x, y] = parameters.map((parameter) => nodes.map((node) => node.x[parameter]));
  const mesh = { x, y, triangles: meshOf() };
  const values = nodes.map(({ height }) => height);
  const contour = (level: number): Paths => regionWithin(mesh, { values, high: level });
  return { inner: contour(HEIGHTS.inner), outer: contour(HEIGHTS.outer) };
}
