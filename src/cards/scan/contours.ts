import type { LimitResult } from "../../analysis/inference/limit.ts";
import type { SignificanceResult } from "../../analysis/inference/significance.ts";
import { levelLines, type Paths, regionWithin, triangulate } from "../../numerics/contours.ts";
import type { Dimension, Slice } from "./geometry.ts";
import { type Contours, type ScanPoint, valuesAt } from "./result.ts";
import { EXCLUSION_THRESHOLD } from "./significance-plots.ts";

/** Interpolates in the logarithm of the limit or significance, and of each logarithmic axis. */
export function contoursOf(
  { name, kind }: { name: string; kind: string },
  points: readonly ScanPoint[],
  dimensions: readonly Dimension[],
  plane: Slice,
): Contours {
  const [x, y] = dimensions.map(({ positions, axis }) =>
    plane.indices.map((i) => (axis.log ? Math.log(positions[i]) : positions[i])),
  );
  const mesh = triangulate(x, y);
  const restored = (paths: Paths): Paths => ({
    x: dimensions[0].axis.log ? paths.x.map(Math.exp) : paths.x,
    y: dimensions[1].axis.log ? paths.y.map(Math.exp) : paths.y,
  });
  const logs = <Result>(read: (result: Result) => number | undefined): number[] =>
    valuesAt(points, plane.indices, name, read).map(Math.log);
  const line = <Result>(read: (result: Result) => number | undefined, level = 1): Paths =>
    restored(levelLines(mesh, logs(read), Math.log(level)));
  if (kind === "significance") {
    const expected = line((z: SignificanceResult) => z.exclusion, EXCLUSION_THRESHOLD);
    return {
      card: name,
      plane,
      expected,
      paper: line((z: SignificanceResult) => z.paper.exclusion, EXCLUSION_THRESHOLD),
    };
  }
  const band = (sigmas: number): Paths => {
    const [strong, weak] = [2 - sigmas, 2 + sigmas].map((quantile) =>
      logs((limit: LimitResult) => limit.expected[quantile]),
    );
    return restored(regionWithin(mesh, { values: strong, high: 0 }, { values: weak, low: 0 }));
  };
  const observed = line((limit: LimitResult) => limit.observed);
  return {
    card: name,
    plane,
    expected: line((limit: LimitResult) => limit.expected[2]),
    paper: line((limit: LimitResult) => limit.paper),
    observed: observed.x.length > 0 ? observed : undefined,
    inner: band(1),
    outer: band(2),
  };
}
