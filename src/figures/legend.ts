import type { Layer } from "../cards/plot.ts";
import type { Fragment } from "./axes.ts";
import { DASHES, fillOpacityOf } from "./marks.ts";
import { colourOf, type Theme } from "./themes.ts";

interface Swatch {
  shape: string;
  fill: string;
  stroke: string;
  dash: number[];
}

const LINE = "M-1.4,0H1.4";
const BOX = "M-1.4,-0.6H1.4V0.6H-1.4Z";
const DOT = "M-0.35,0A0.35,0.35,0,1,0,0.35,0A0.35,0.35,0,1,0,-0.35,0Z";
/** A character's mean width, in font sizes. */
export const CHARACTER_WIDTH = 0.6;

function swatchOf(layer: Exclude<Layer, { mark: "cells" }>, theme: Theme): Swatch {
  const colour = colourOf(layer.tone, theme);
  const opacity = fillOpacityOf(layer);
  const dash = DASHES[layer.dash ?? "solid"].map((length) => 0.75 * length);
  if (layer.mark === "points") return { shape: DOT, fill: colour, stroke: "transparent", dash };
  if (opacity === 0) return { shape: LINE, fill: "transparent", stroke: colour, dash };
  const fill =
    colour +
    Math.round(255 * opacity)
      .toString(16)
      .padStart(2, "0");
  return { shape: BOX, fill, stroke: layer.mark === "steps" && layer.fill === "light" ? colour : "transparent", dash };
}

/** One legend for all kinds of mark: an unseen layer that carries it, and the parameter that styles its entries. */
export function legendOf(
  layers: readonly Layer[],
  theme: Theme,
  width: number,
): { layers: Fragment[]; param: Fragment } {
  const swatches = new Map<string, Swatch>();
  for (const layer of layers) {
    if (layer.mark === "cells" || !layer.label) continue;
    // Where layers share a label, a line says more than the band or the markers that go with it.
    if (swatches.get(layer.label)?.shape !== LINE) swatches.set(layer.label, swatchOf(layer, theme));
  }
  const labels = [...swatches.keys()];
  const widest = 48 + CHARACTER_WIDTH * theme.fontSize * Math.max(...labels.map((label) => label.length));
  const entry = (part: keyof Swatch): Fragment => ({ expr: `swatches[datum.index].${part}` });
  const legend = {
    title: null,
    orient: "top",
    direction: "horizontal",
    columns: Math.max(1, Math.min(labels.length, Math.floor(width / widest))),
    symbolType: entry("shape"),
    symbolFillColor: entry("fill"),
    symbolStrokeColor: entry("stroke"),
    symbolDash: entry("dash"),
    symbolStrokeWidth: theme.lineWidth,
    symbolOpacity: 1,
    symbolSize: 260,
    symbolLimit: 0,
    symbolOffset: 4,
    labelOffset: 8,
    labelLimit: 0,
    columnPadding: 14,
    rowPadding: 0,
    offset: 6,
  };
  const carrier = {
    data: { values: [] },
    mark: { type: "point" },
    encoding: { opacity: { field: "label", type: "nominal", scale: { domain: labels, range: [1, 1] }, legend } },
  };
  return { layers: labels.length > 0 ? [carrier] : [], param: { name: "swatches", value: [...swatches.values()] } };
}
