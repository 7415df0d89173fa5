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
type Vertex = number[];
type Edge = [from: Vertex, to: Vertex];

/** Points on a slanted straight border give triangles this thin by rounding alone. */
const SLIVER_AREA = 1e-12;

function toUnitRange(values: ArrayLike<number>): Float64Array {
  const copy = Float64Array.from(values);
  const low = copy.reduce((least, value) => Math.min(least, value), Infinity);
  const span = copy.reduce((most, value) => Math.max(most, value - low), 0);
  return copy.map((value) => (value - low) / (span || 1));
}

/** The Delaunay triangulation of scattered or gridded points, with both axes scaled to the same length. */
export function triangulate(x: ArrayLike<number>, y: ArrayLike<number>): Mesh {
  if (x.length < 3) return { x, y, triangles: [] };
  const [u, v] = [toUnitRange(x), toUnitRange(y)];
  const corners = Delaunay.from(Array.from(u, (_, point): [number, number] => [u[point], v[point]])).triangles;
  const triangles = Array.from({ length: corners.length / 3 }, (_, index) => [
    ...corners.subarray(3 * index, 3 * index + 3),
  ]);
  const area = ([a, b, c]: number[]): number => Math.abs((u[b] - u[a]) * (v[c] - v[a]) - (v[b] - v[a]) * (u[c] - u[a]));
  return { x, y, triangles: triangles.filter((triangle) => area(triangle) > SLIVER_AREA) };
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

const placeOf = ([x, y]: Vertex): string => `${x},${y}`;

/** Where a margin is zero. It is measured from the inner end, so both triangles on an edge find the same point. */
function crossing([from, to]: Edge, margin: number): Vertex {
  const [inner, outer] = from[margin] >= 0 ? [from, to] : [to, from];
  const share = inner[margin] / (inner[margin] - outer[margin]);
  return inner.map((value, at) => value + share * (outer[at] - value));
}

/** The part of a convex polygon where a margin is not negative (Sutherland and Hodgman, 1974). */
function clip(polygon: Vertex[], margin: number): Vertex[] {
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
