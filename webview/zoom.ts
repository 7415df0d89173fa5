import type { View } from "vega";
import type { Axis, Plot } from "../src/cards/plot.ts";
import type { Ranges } from "../src/figures/spec.ts";

export const ZOOM_HELP =
  "Drag or use the arrow keys to move, Ctrl and the wheel or + and − to zoom, and double-click or 0 to reset.";

/** The factor on both ranges, and the shifts as a share of the range. */
export interface Move {
  zoom?: number;
  x?: number;
  y?: number;
}

export const KEY_MOVES: Record<string, Move | "reset" | undefined> = {
  "+": { zoom: 0.8 },
  "=": { zoom: 0.8 },
  "-": { zoom: 1.25 },
  ArrowLeft: { x: -0.1 },
  ArrowRight: { x: 0.1 },
  ArrowDown: { y: -0.1 },
  ArrowUp: { y: 0.1 },
  "0": "reset",
};

function movedDomain(domain: number[], log: boolean | undefined, zoom = 1, shift = 0): Axis["domain"] {
  const [low, high] = log ? domain.map(Math.log) : domain;
  const [middle, half] = [(low + high) / 2 + shift * (high - low), (zoom * (high - low)) / 2];
  return log ? [Math.exp(middle - half), Math.exp(middle + half)] : [middle - half, middle + half];
}

/** The ranges that a view shows now, after a further move. `log` is whether its y axis is logarithmic. */
export function rangesOf(view: View, plot: Plot, log: boolean, move: Move): Ranges {
  // Vega-Lite names the scales of stacked panels by their place.
  const domain = (scale: string): number[] => view.scale(scale).domain();
  return {
    x: movedDomain(domain("x"), plot.x.log, move.zoom, move.x),
    y: plot.y.categories ? undefined : movedDomain(domain(plot.lower ? "concat_0_y" : "y"), log, move.zoom, move.y),
    lower: plot.lower && movedDomain(domain("concat_1_y"), plot.lower.y.log),
  };
}
