import type { FitResult } from "../../analysis/fit/fit.ts";
import { isLimitUnsupported, type LimitResult } from "../../analysis/inference/limit.ts";
import { isSignificanceUnsupported, type SignificanceResult } from "../../analysis/inference/significance.ts";
import type { Boundaries, Reach } from "../../analysis/scan/exclusion.ts";
import type { ScanSlice } from "../../analysis/scan/slices.ts";
import type { CardResult, ParameterValues } from "../card.ts";
import { isWiderSupported } from "../fit/summary.ts";
import type { Layer } from "../plot.ts";
import type { Dimension } from "./geometry.ts";

export interface ScanPoint {
  parameters: ParameterValues;
  /** By card name. Empty if the point failed. */
  results: Record<string, CardResult>;
  error?: string;
}

/** What a limit excludes along a line of points. */
export interface LineReach extends Reach {
  card: string;
  /** The other parameters' values on this line. */
  at: ParameterValues;
}

export interface Contours extends Boundaries {
  card: string;
  plane: ScanSlice;
}

/** One number of a card's report, at every point. */
export interface Track {
  card: string;
  label: string;
  unit?: string;
  values: number[];
  errors: number[];
}

export interface ScanResult extends CardResult {
  cards: { name: string; kind: string }[];
  points: ScanPoint[];
  /** One, or two where there are contours. */
  dimensions: Dimension[];
  /** Along the first dimension. */
  lines: ScanSlice[];
  /** The line that the headline is about: the one at the notebook's own values, or else the middle one. */
  mainLine: number;
  band?: string;
  /** Of the first limit, on the main line. */
  crossing?: LineReach;
  crossings: LineReach[];
  contours: Contours[];
  /** For cards other than limits and significances. */
  tracks: Track[];
  overlays: { figure?: string; layer: Layer }[];
}

/** A card's result at each of these points, by default all. It is undefined where there is none. */
export const resultsAt = <Result>(
  points: readonly ScanPoint[],
  card: string,
  indices: readonly number[] = [...points.keys()],
): (Result | undefined)[] =>
  indices.map((index) =>
    Object.hasOwn(points[index].results, card) ? (points[index].results[card] as Result) : undefined,
  );

/** A number from each point's result for a card, and NaN where there is none. */
export const valuesAt = <Result>(
  points: readonly ScanPoint[],
  indices: readonly number[],
  card: string,
  read: (result: Result) => number | null | undefined,
): number[] => resultsAt<Result>(points, card, indices).map((result) => (result && read(result)) ?? Number.NaN);

/** Whether the simulation supports a result of this card that is over 10% weaker than projected, at any point. */
export function isUnsupported({ cards, points }: ScanResult, card: string): boolean {
  const kind = cards.find(({ name }) => name === card)?.kind;
  if (kind === "limit") return resultsAt<LimitResult>(points, card).some((one) => one && isLimitUnsupported(one));
  if (kind === "fit") {
    return resultsAt<FitResult>(points, card).some(
      (one) => one && Object.keys(one.best).some((name) => isWiderSupported(one, name)),
    );
  }
  const significances = kind === "significance" ? resultsAt<SignificanceResult>(points, card) : [];
  return significances.some((one) => one && isSignificanceUnsupported(one));
}
