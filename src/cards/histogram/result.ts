import type { CardResult } from "../card.ts";

/** One sample's entries: expected events, or shares of 1 for shapes. */
export interface Filled {
  name: string;
  values: number[];
  /** √Σw². */
  errors: number[];
  /** What the bins leave out. */
  below: number;
  above: number;
  missing: number;
}

export interface HistogramResult extends CardResult {
  label: string;
  edges: number[];
  background: Filled[];
  /** Not magnified. */
  signal: Filled[];
  /** With the 68% interval of each bin. */
  observed?: Filled & { low: number[]; high: number[] };
  shapes: boolean;
  magnify: number;
  log_x: boolean;
  log_y?: boolean;
}
