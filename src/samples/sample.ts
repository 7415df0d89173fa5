import type { ColumnInfo, Numbers } from "../events/columns.ts";
import type { Work } from "../runtime/work.ts";

/** Column name → an expression over the nominal columns that takes its place, before `define` and `cut`. */
export type Shifts = Record<string, string>;

/** The events that pass a sample's cut, in shared arrays. */
export interface Events {
  count: number;
  /** Expected events are `Sample.scale` times these. They may be negative. */
  weights: Numbers;
  /**
   * A well-mixed hash of each event's file contents (or generator) and row there. It does not change with cuts,
   * weights or shifts, so an event falls in the same fold in every sample that holds it.
   */
  ids: Uint32Array;
  /** One array for each expression that was asked for. NaN is a missing value. */
  values: Numbers[];
}

/**
 * A sample's events with the values of some expressions, and without its yield. As a step's argument it is keyed by
 * what the expressions and shifts compute, and by the events' relative weights.
 */
export interface SampleShape {
  /** For messages alone: it is not in the key. */
  name: string;
  load(work: Work): Promise<Events>;
  logDensity?: Sample["logDensity"];
  redraw?(replica: number, factor: number): SampleShape;
}

/** What a `sample` card gives to other cards. */
export interface Sample {
  name: string;
  /** Changes with the events and their relative weights, and not with the luminosity or the total yield. */
  shapeKey: string;
  /** The same, but of the defined columns it covers only what these expressions use. */
  shapeKeyFor(expressions: readonly string[]): string;
  shape(expressions: readonly string[], shifts?: Shifts): SampleShape;
  /** The samples that this one only selects from, or its own name if it reads or normalises events itself. */
  wholes: string[];
  /** The factor from `Events.weights` to expected events. It is 1 without a normalisation. */
  scale: number;
  /** Whether the card gives a yield, a cross-section or weights. Observed data need none. */
  normalised: boolean;
  /** Throws an InputError that asks for `yield` or `cross_section`, unless the sample is normalised. */
  requireNormalised(): void;
  /** That of the card or its files, before any cut and with the K-factor, for limits on σ × BR. */
  crossSectionFb(run: Work): Promise<number | undefined>;
  /** Defined columns included. */
  columns: ColumnInfo[];
  /** The columns of a generated sample, which serve as features by default. */
  defaultFeatures?: string[];
  /**
   * Throws an InputError unless the expression gives one number for each event of this sample. The first pass over
   * the events then reads it too, so check in a plan all that the card will load.
   */
  checkExpression(expression: string): void;
  /** Throws an InputError unless these columns exist and the expressions can take their place. */
  checkShifts(shifts: Shifts): void;
  /** Reads the events, with the values of these expressions. Asking again is free. Only data may have no event. */
  load(expressions: readonly string[], run: Work, shifts?: Shifts): Promise<Events>;
  /** Checks an expression that may give a list for each event. The function gives each item with its event's weight. */
  entries(expression: string): (run: Work) => Promise<{ values: Numbers; weights: Numbers }>;
  /** The total expected events, and an InputError if the files turn out not to settle the normalisation. */
  expectedYield(run: Work): Promise<number>;
  /**
   * For a generated sample, ln of the normalised density of its weighted events, at points given as the columns
   * `defaultFeatures`. It is -Infinity outside the cut.
   */
  logDensity?(points: readonly Numbers[], run: Work): Promise<Float64Array>;
  /** For a generated sample, `factor` times as many fresh events, whose weights give the same expected yield. */
  redraw?(replica: number, factor: number): Sample;
}
