import type { Paths } from "../../numerics/contours.ts";
import type { CardResult, ParameterValues } from "../card.ts";
import type { Layer } from "../plot.ts";
import type { Dimension, Slice } from "./geometry.ts";

export interface ScanPoint {
  parameters: ParameterValues;
  /** By card name. Empty if the point failed. */
  results: Record<string, CardResult>;
  error?: string;
}

/** Where a limit first reaches μ = 1 along a line of points. Null where it does not within the scan. */
export interface Crossing {
  card: string;
  /** The other parameters' values on this line. */
  at: ParameterValues;
  expected: number | null;
  paper: number | null;
  observed?: number | null;
  /** Of the expected limits at −2σ, −1σ, the median, +1σ and +2σ. */
  bands: (number | null)[];
  /** Every crossing of the median, as there may be several. */
  all: number[];
}

/** The boundaries of exclusion in one plane of points. A significance has no bands. */
export interface Contours {
  card: string;
  plane: Slice;
  expected: Paths;
  paper: Paths;
  observed?: Paths;
  inner?: Paths;
  outer?: Paths;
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
  lines: Slice[];
  /** The line that the headline is about: the one at the notebook's own values, or else the middle one. */
  mainLine: number;
  band?: string;
  /** Of the first limit, on the main line. */
  crossing?: Crossing;
  crossings: Crossing[];
  contours: Contours[];
  /** For cards other than limits and significances. */
  tracks: Track[];
  overlays: { figure?: string; layer: Layer }[];
}

/** A number from each point's result for a card, and NaN where there is none. */
export function valuesAt<Result>(
  points: readonly ScanPoint[],
  indices: readonly number[],
  card: string,
  read: (result: Result) => number | null | undefined,
): number[] {
  return indices.map((index) => {
    const { results } = points[index];
    return (Object.hasOwn(results, card) ? read(results[card] as Result) : undefined) ?? Number.NaN;
  });
}
