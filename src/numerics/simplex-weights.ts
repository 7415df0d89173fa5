import { sum } from "./vectors.ts";

/** The cost of missing the target, far above any squared distance within the unit cube. */
const PENALTY = 1e4;
const TOLERANCE = 1e-9;

/**
 * The weights that interpolate linearly at `target` between the corners of the Delaunay simplex around it, or undefined
 * outside the points' convex hull. Coordinates should be of order 1. Of all convex combinations that give the target,
 * that one has the least mean squared distance from it (Rajan, 1994). This is a linear programme, solved here by the
 * simplex method with an artificial variable for each constraint, and Bland's rule against cycling.
 */
export function simplexWeights(
  points: readonly (readonly number[])[],
  target: readonly number[],
): { index: number; weight: number }[] | undefined {
  const offsets = points.map((point) => point.map((value, axis) => value - target[axis]));
  const count = points.length;
  const costs = offsets.map((offset) => sum(offset.map((value) => value * value)));
  // A row for each axis and one for the sum of the weights. The last column is the right-hand side.
  const rows = [...target.map((_, axis) => [...offsets.map((offset) => offset[axis]), 0]), Array(count + 1).fill(1)];
  const basis = rows.map((_, row) => count + row);
  const gains = (cost: number, column: number): boolean =>
    cost < sum(rows.map((row, at) => row[column] * (costs[basis[at]] ?? PENALTY))) - TOLERANCE;
  for (let entering = costs.findIndex(gains); entering >= 0; entering = costs.findIndex(gains)) {
    const steps = rows.map((row) => (row[entering] > TOLERANCE ? row[count] / row[entering] : Infinity));
    const shortest = Math.min(...steps);
    if (shortest === Infinity) break;
    const leaving = basis.indexOf(Math.min(...basis.filter((_, at) => steps[at] <= shortest + TOLERANCE ** 1.5)));
    const pivot = rows[leaving].map((value) => value / rows[leaving][entering]);
    for (const [at, row] of rows.entries()) {
      rows[at] = at === leaving ? pivot : row.map((value, column) => value - row[entering] * pivot[column]);
    }
    basis[leaving] = entering;
  }
  const used = basis
    .map((index, at) => ({ index, weight: rows[at][count] }))
    .filter(({ weight }) => Math.abs(weight) > TOLERANCE);
  return used.every(({ index }) => index < count) ? used : undefined;
}
