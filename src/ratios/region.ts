import { clamp } from "../numerics/vectors.ts";

/** The range of a free parameter. */
export type Range = readonly [low: number, high: number];

/** The value at a share of the way along a range. */
export const along = ([low, high]: Range, share: number): number => low + share * (high - low);

/** Points that fill a region evenly, the first at its centre: Roberts' additive recurrence on the golden ratio. */
export function spreadPoints(ranges: readonly Range[], count: number): number[][] {
  let ratio = 2;
  for (let step = 0; step < 30; step++) ratio = (1 + ratio) ** (1 / (ranges.length + 1));
  return Array.from({ length: count }, (_, index) =>
    ranges.map((range, axis) => along(range, (0.5 + index / ratio ** (axis + 1)) % 1)),
  );
}

/** The point of a region that is nearest to all parameters being zero, which is usually the null hypothesis. */
export const nearestToZero = (ranges: readonly Range[]): number[] => ranges.map(([low, high]) => clamp(0, low, high));

/** As `spreadPoints`, but a third of the coordinates lie at the ends of their range, so corners are among them. */
export function spreadToEdges(ranges: readonly Range[], count: number): number[][] {
  const wider = ranges.map((range): Range => [along(range, -0.25), along(range, 1.25)]);
  return spreadPoints(wider, count).map((point) => point.map((value, axis) => clamp(value, ...ranges[axis])));
}
