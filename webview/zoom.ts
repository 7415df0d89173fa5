import type { Axis } from "../src/cards/plot.ts";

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

export function movedDomain(domain: number[], log: boolean | undefined, zoom = 1, shift = 0): Axis["domain"] {
  const [low, high] = log ? domain.map(Math.log) : domain;
  const [middle, half] = [(low + high) / 2 + shift * (high - low), (zoom * (high - low)) / 2];
  return log ? [Math.exp(middle - half), Math.exp(middle + half)] : [middle - half, middle + half];
}
