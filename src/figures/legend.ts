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
const SWATCH_WIDTH = 42;
/** A character's mean width, in font sizes. */
export const CHARACTER_WIDTH = 0.57;

function swatchOf(layer: Exclude<Layer, { mark: "cells" }>, theme: Theme): Swatch {
  const colour = colourOf(layer.tone, theme);
  const opacity = fillOpacityOf(layer);
  const dash = DASHES[layer.dash ?? "solid"].map((length) => 0.75 * length);
  if (layer.mark === "points" && !layer.dash) return { shape: DOT, fill: colour, stroke: "transparent", dash };
  if (opacity === 0) return { shape: LINE, fill: "transparent", stroke: colour, dash };
  // The PDF writer does not read colours of eight hexadecimal digits.
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  const fill = opacity === 1 ? colour : `rgba(${channels.join(",")},${opacity})`;
  return { shape: BOX, fill, stroke: layer.mark === "steps" && layer.fill === "light" ? colour : "transparent", dash };
}

function columnsThatFit(labels: string[], { fontSize }: Theme, width: number): number {
  const widthOf = (columns: number): number => {
    const longest = new Array<number>(columns).fill(0);
    labels.forEach((label, index) => {
      longest[index % columns] = Math.max(longest[index % columns], label.length);
    });
    return longest.reduce((sum, characters) => sum + SWATCH_WIDTH + CHARACTER_WIDTH * fontSize * characters, 0);
  };
  let columns = Math.max(1, labels.length);
  while (columns > 1 && widthOf(columns) > width) columns--;
  return columns;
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
  const entry = (part: keyof Swatch): Fragment => ({ expr: `swatches[datum.index].${part}` });
  const legend = {
    title: null,
    orient: "top",
    direction: "horizontal",
    columns: columnsThatFit(labels, theme, width),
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
    mark: { type: "rule", color: null },
    encoding: { opacity: { field: "label", type: "ordinal", scale: { domain: labels, range: [1, 1] }, legend } },
  };
  return { layers: labels.length > 0 ? [carrier] : [], param: { name: "swatches", value: [...swatches.values()] } };
}
