import { Delaunay } from "d3-delaunay";

/** Curves, or the outlines of polygons, each followed by a gap (NaN). */
export interface Paths {
  x: number[];
  y: number[];
}

/** Points in a plane, and the triangles between them as three indices each, all wound the same way. */
export interface Mesh {
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  triangles: number[][];
}

/** A value at each point of a mesh, and the range in which it must lie. */
export interface Bound {
  values: ArrayLike<number>;
  low?: number;
  high?: number;
}

/** x, y, and then how far the point lies inside each limit. */
type Vertex = number[] & { place?: string };
type Edge = [from: Vertex, to: Vertex];

/** A triangle on the border whose inner corner is wider than this joins distant points past nearer ones. */
const WIDEST_CORNER = (150 * Math.PI) / 180;

function toUnitRange(values: ArrayLike<number>): Float64Array {
  const copy = Float64Array.from(values);
  const low = copy.reduce((least, value) => Math.min(least, value), Infinity);
  const span = copy.reduce((most, value) => Math.max(most, value - low), 0);
  return copy.map((value) => (value - low) / (span || 1));
}

/**
 * The Delaunay triangulation of scattered or gridded points, with both axes scaled to the same length. The slivers
 * that fill out the convex hull are peeled off, since values along them would be guesses. `asGiven` does neither.
 */
export function triangulate(x: ArrayLike<number>, y: ArrayLike<number>, { asGiven = false } = {}): Mesh {
  if (x.length < 3) return { x, y, triangles: [] };
  const [u, v] = asGiven ? [x, y] : [toUnitRange(x), toUnitRange(y)];
  const { triangles: corners, halfedges: twins } = Delaunay.from(
    Array.from(u, (_, point): [number, number] => [u[point], v[point]]),
  );
  // Edge e runs from corner e to the next corner of triangle ⌊e / 3⌋, and has no twin on the hull.
  const triangleOf = (edge: number): number => Math.floor(edge / 3);
  const after = (edge: number, steps: number): number => 3 * triangleOf(edge) + ((edge + steps) % 3);
  const angleOpposite = (edge: number): number => {
    const [a, b, c] = [0, 1, 2].map((steps) => corners[after(edge, steps)]);
    const [ux, uy, vx, vy] = [u[a] - u[c], v[a] - v[c], u[b] - u[c], v[b] - v[c]];
    return Math.atan2(Math.abs(ux * vy - uy * vx), ux * vx + uy * vy);
  };
  const peeled = new Set<number>();
  const border = asGiven ? [] : [...twins.keys()].filter((edge) => twins[edge] < 0);
  for (const edge of border) {
    if (peeled.has(triangleOf(edge)) || angleOpposite(edge) <= WIDEST_CORNER) continue;
    peeled.add(triangleOf(edge));
    border.push(...[1, 2].map((steps) => twins[after(edge, steps)]).filter((twin) => twin >= 0));
  }
  const triangles: number[][] = [];
  for (let first = 0; first < corners.length; first += 3) {
    const [a, b, c] = [corners[first], corners[first + 1], corners[first + 2]];
    // Points on one line make no triangle.
    const isFlat = (u[b] - u[a]) * (v[c] - v[a]) === (v[b] - v[a]) * (u[c] - u[a]);
    if (!(isFlat || peeled.has(first / 3))) triangles.push([a, b, c]);
  }
  return { x, y, triangles };
}

/** The lines on which the values, linear on each triangle, equal `level`. A value that is not finite leaves a hole. */
export function levelLines(mesh: Mesh, values: ArrayLike<number>, level: number): Paths {
  const segments = polygonsOf(mesh, [(point) => values[point] - level]).flatMap((triangle): Edge[] => {
    const leaving = edgesOf(triangle).find(([from, to]) => from[2] >= 0 && to[2] < 0);
    const entering = edgesOf(triangle).find(([from, to]) => from[2] < 0 && to[2] >= 0);
    return leaving && entering ? [[crossing(leaving, 2), crossing(entering, 2)]] : [];
  });
  return join(segments);
}

/**
 * The outlines of the region in which every bound holds. Holes are wound against the outlines around them, so
 * the paths must be filled as one shape.
 */
export function regionWithin(mesh: Mesh, ...bounds: Bound[]): Paths {
  const margins = bounds.flatMap(({ values, low, high }) => [
    ...(low === undefined ? [] : [(point: number) => values[point] - low]),
    ...(high === undefined ? [] : [(point: number) => high - values[point]]),
  ]);
  const outline = new Map<string, Edge>();
  for (const triangle of polygonsOf(mesh, margins)) {
    if (margins.some((_, margin) => triangle.every((vertex) => vertex[2 + margin] < 0))) continue;
    const polygon = margins.reduce((clipped, _, margin) => clip(clipped, 2 + margin), triangle);
    if (new Set(polygon.map(placeOf)).size < 3) continue;
    for (const [from, to] of edgesOf(polygon)) {
      const isShared = outline.delete(`${placeOf(to)} ${placeOf(from)}`);
      if (!isShared) outline.set(`${placeOf(from)} ${placeOf(to)}`, [from, to]);
    }
  }
  return join([...outline.values()]);
}

function polygonsOf({ x, y, triangles }: Mesh, margins: ((point: number) => number)[]): Vertex[][] {
  const vertices = Array.from(x, (_, point) => [x[point], y[point], ...margins.map((margin) => margin(point))]);
  return triangles
    .map((triangle) => triangle.map((point) => vertices[point]))
    .filter((polygon) => polygon.every((vertex) => vertex.every(Number.isFinite)));
}

const edgesOf = (polygon: Vertex[]): Edge[] => polygon.map((from, at) => [from, polygon[(at + 1) % polygon.length]]);

/** Digits are slow to write, and a vertex belongs to many edges. */
function placeOf(vertex: Vertex): string {
  vertex.place ??= `${vertex[0]},${vertex[1]}`;
  return vertex.place;
}

/** Where a margin is zero. It is measured from the inner end, so both triangles on an edge find the same point. */
function crossing([from, to]: Edge, margin: number): Vertex {
  const [inner, outer] = from[margin] >= 0 ? [from, to] : [to, from];
  const share = inner[margin] / (inner[margin] - outer[margin]);
  return inner.map((value, at) => value + share * (outer[at] - value));
}

/** The part of a convex polygon where a margin is not negative (Sutherland and Hodgman, 1974). */
function clip(polygon: Vertex[], margin: number): Vertex[] {
  if (polygon.every((vertex) => vertex[margin] >= 0)) return polygon;
  return edgesOf(polygon).flatMap((edge) => {
    const [fromInside, toInside] = edge.map((vertex) => vertex[margin] >= 0);
    return [...(fromInside ? [edge[0]] : []), ...(fromInside === toInside ? [] : [crossing(edge, margin)])];
  });
}

/** Chains directed edges end to start: first the open curves, from their beginnings, then the loops. */
function join(allEdges: Edge[]): Paths {
  const edges = allEdges.filter(([from, to]) => placeOf(from) !== placeOf(to));
  const onward = new Map<string, Vertex[]>();
  for (const [from, to] of edges) onward.set(placeOf(from), [...(onward.get(placeOf(from)) ?? []), to]);
  const ends = new Set(edges.map(([, to]) => placeOf(to)));
  const starts = edges.map(([from]) => from);
  const paths: Paths = { x: [], y: [] };
  for (const start of [...starts.filter((vertex) => !ends.has(placeOf(vertex))), ...starts]) {
    if (onward.get(placeOf(start))?.length === 0) continue;
    for (let vertex: Vertex | undefined = start; vertex; vertex = onward.get(placeOf(vertex))?.pop()) {
      paths.x.push(vertex[0]);
      paths.y.push(vertex[1]);
    }
    paths.x.push(Number.NaN);
    paths.y.push(Number.NaN);
  }
  return paths;
}

/** The values, linear on each triangle, at every x of `across` for each y of `up`. They are NaN outside the mesh. */
export function valuesOnGrid(
  { x, y, triangles }: Mesh,
  values: ArrayLike<number>,
  across: number[],
  up: number[],
): number[][] {
  const grid = up.map(() => across.map(() => Number.NaN));
  const within = (places: number[], corners: number[]): number[] =>
    [...places.keys()].filter((at) => places[at] >= Math.min(...corners) && places[at] <= Math.max(...corners));
  for (const [a, b, c] of triangles) {
    const area = (x[b] - x[a]) * (y[c] - y[a]) - (x[c] - x[a]) * (y[b] - y[a]);
    const columns = within(across, [x[a], x[b], x[c]]);
    for (const row of columns.length > 0 ? within(up, [y[a], y[b], y[c]]) : []) {
      for (const column of columns) {
        const [dx, dy] = [across[column] - x[a], up[row] - y[a]];
        const toB = (dx * (y[c] - y[a]) - dy * (x[c] - x[a])) / area;
        const toC = (dy * (x[b] - x[a]) - dx * (y[b] - y[a])) / area;
        if (Math.min(toB, toC, 1 - toB - toC) < -1e-9) continue;
        grid[row][column] = values[a] + toB * (values[b] - values[a]) + toC * (values[c] - values[a]);
      }
    }
  }
  return grid;
}
