/**
 * A figure as numbers, with no styling. src/figures turns it into Vega-Lite for the screen or a journal, and into
 * CSV and HEPData tables. NaN (null, once it has been JSON) is a gap. Text is plain Unicode, such as "σ × BR [fb]".
 */
export interface Plot {
  /** Unique within a report, and part of the exported file's name: lower case and hyphens. */
  id: string;
  title: string;
  /** A line of the user's own above the frame, such as "√s = 14 TeV". */
  heading?: string;
  x: Axis;
  y: Axis;
  /** Drawn in order. */
  layers: Layer[];
  /** A short panel under the same x axis, as for a ratio. */
  lower?: { y: Axis; layers: Layer[] };
}

export interface Axis {
  title: string;
  log?: boolean;
  /** By default, the range of the layers. */
  domain?: [number, number];
  /** Makes the axis a list of names: position i is `categories[i]`, and the first is on top or at the left. */
  categories?: string[];
  /** How many markers lie one above another at each name of a y axis, which then needs more room. */
  markersPerName?: number;
}

/** A colour by its meaning, or a number for the n-th of a series. `inner` and `outer` are the green and yellow bands. */
export type Tone = "signal" | "background" | "ink" | "muted" | "inner" | "outer" | number;

interface Styled {
  /** The legend's entry. Layers may share one, and a layer without one is left out of the legend. */
  label?: string;
  tone: Tone;
  /** The sample that this shows. It then has the sample's own colour, and `tone` only says whether it is a signal. */
  sample?: string;
  dash?: "dashed" | "dotted";
}

export type Layer =
  /** Joined in the order given, so it may be a contour. */
  | (Styled & { mark: "line"; x: number[]; y: number[] })
  /** Markers, with error bars from `low` to `high` along y, or along x where y is a list of names. */
  | (Styled & { mark: "points"; x: number[]; y: number[]; low?: number[]; high?: number[]; thick?: boolean })
  /** A histogram's outline, with one more edge than values. A `stacked` one is filled, on top of earlier stacked ones. */
  | (Styled & { mark: "steps"; edges: number[]; y: number[]; fill?: "light" | "stacked" })
  /** The area between two curves. With one more x than values, x are the edges of bins. */
  | (Styled & { mark: "band"; x: number[]; low: number[]; high: number[] })
  /** Filled polygons, each closed by a gap. */
  | (Styled & { mark: "region"; x: number[]; y: number[] })
  /** A line across the whole plot, at one x or one y. */
  | (Styled & { mark: "rule"; axis: "x" | "y"; at: number })
  /** Horizontal bars from zero, one for each name of the y axis. */
  | (Styled & { mark: "bars"; x: number[] })
  /** A colour map, with `z[row][column]` and rows along y. `label` titles the colour scale. */
  | { mark: "cells"; label: string; xEdges: number[]; yEdges: number[]; z: number[][] };
