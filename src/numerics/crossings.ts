// Curves that are known at rising x, and are linear between neighbouring points, in x or else in ln x. Nothing is
// extrapolated, and nothing is interpolated next to a value that is not finite.

function crossingAfter(
  point: number,
  x: readonly number[],
  values: readonly number[],
  log: boolean,
): number | undefined {
  const [here, next] = [values[point], values[point + 1]];
  if (!(Number.isFinite(here * next) && here * next < 0)) return undefined;
  const share = here / (here - next);
  return log ? x[point] * (x[point + 1] / x[point]) ** share : x[point] + share * (x[point + 1] - x[point]);
}

export const zeroCrossings = (x: readonly number[], values: readonly number[], log = false): number[] =>
  x.flatMap((at, point) => (values[point] === 0 ? at : (crossingAfter(point, x, values, log) ?? [])));

/** An end is null where the range goes on to the first or the last point. */
export type OpenRange = [from: number | null, to: number | null];

/** Where the curve is at or below zero. Next to a value that is not finite, a range ends at its own last point. */
export function rangesBelowZero(x: readonly number[], values: readonly number[], log = false): OpenRange[] {
  const ranges: OpenRange[] = [];
  const isBelow = (point: number): boolean => values[point] <= 0;
  x.forEach((at, point) => {
    if (!isBelow(point)) return;
    if (!isBelow(point - 1)) ranges.push([point === 0 ? null : (crossingAfter(point - 1, x, values, log) ?? at), null]);
    if (point + 1 < x.length && !isBelow(point + 1))
      ranges[ranges.length - 1][1] = crossingAfter(point, x, values, log) ?? at;
  });
  return ranges;
}
