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

const squaredDistance = (node: Node, u: number, v: number): number =>
  (node.u - u) * (node.u - u) + (node.v - v) * (node.v - v);

function nearest(nodes: Node[], u: number, v: number): Node {
  let found = 0;
  for (let at = 0, least = Infinity; at < nodes.length; at++) {
    const distance = squaredDistance(nodes[at], u, v);
    if (distance >= least) continue;
    found = at;
    least = distance;
  }
  return nodes[found];
}

/** From −1/2 to 1/2 across a range. */
const shareAlong = (range: Range, value: number): number =>
  (value - (range[0] + range[1]) / 2) / (range[1] - range[0] || 1);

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
    const u = shareAlong(box[0], x[parameters[0]]);
    return { u, v: (shareAlong(box[1], x[parameters[1]]) - slant * u) / thickness };
  };
  const nodes: Node[] = [];
  /** Adds a point, unless another is within `room`. Without a known `value`, the other parameters are fitted from `start`. */
  const add = (start: Float64Array, room: number, value?: number): void => {
    const { u, v } = placeOf(start);
    if (nodes.length > 0 && squaredDistance(nearest(nodes, u, v), u, v) < room * room) return;
    const held = parameters.map((parameter) => [parameter, start[parameter]] as const);
    const fit = value === undefined ? likelihood.profiled(held, { rough: true, near: [start] }) : { x: start, value };
    const height = Math.min(MOST_HEIGHT, Math.sqrt(2 * Math.max(0, fit.value - likelihood.best.value)));
    nodes.push({ u, v, height, x: fit.x });
  };

  // The profile of each parameter runs along the floor of a valley, however thin that is.
  const floors = [...likelihood.minima, ...axes.flatMap(({ scan, traced }) => scan.fitsWithin(hull(traced)))];
  const isInBox = (x: Float64Array): boolean =>
    box.every(([low, high], axis) => x[parameters[axis]] >= low && x[parameters[axis]] <= high);
  for (const { x, value } of floors) if (isInBox(x)) add(x, 2 * spacing, value);
  const addAt = (across: number, up: number): void => {
    const moved = (from: Float64Array): Float64Array => from.with(parameters[0], across).with(parameters[1], up);
    const { u, v } = placeOf(moved(likelihood.best.x));
    add(moved(nearest(nodes, u, v).x), 1e-3 * spacing);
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
  /** Adds a point where a contour crosses an edge. */
  const refine = (inside: Node, outside: Node, level: number): void => {
    if (inside.height > level || outside.height <= level) return;
    const share = (level - inside.height) / (outside.height - inside.height);
    const length = Math.sqrt(squaredDistance(inside, outside.u, outside.v));
    // A point on so short an edge would be too near one of its ends.
    if (length * Math.min(share, 1 - share) < spacing && length <= 3 * spacing) return;
    add(between(inside.x, outside.x, length > 3 * spacing ? clamp(share, 0.35, 0.65) : share), spacing);
  };
  let triangles = meshOf();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const known = nodes.length;
    for (const corners of triangles) {
      for (let at = 0; at < 3; at++) {
        const one = nodes[corners[at]];
        const other = nodes[corners[(at + 1) % 3]];
        const inside = one.height < other.height ? one : other;
        refine(inside, inside === one ? other : one, HEIGHTS.inner);
        refine(inside, inside === one ? other : one, HEIGHTS.outer);
      }
    }
    if (nodes.length === known) break;
    triangles = meshOf();
  }
  const [x, y] = parameters.map((parameter) => nodes.map((node) => node.x[parameter]));
  const mesh = { x, y, triangles };
  const values = nodes.map(({ height }) => height);
  const contour = (level: number): Paths => regionWithin(mesh, { values, high: level });
  return { inner: contour(HEIGHTS.inner), outer: contour(HEIGHTS.outer) };
}
