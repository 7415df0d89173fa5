import type { Layer, LegendPlace, StyledLayer } from "../cards/plot.ts";
import { extentOf, type Fragment, valueAt, valuesAlong } from "./axes.ts";
import { type Box, crosses, type Frame, freeSpace } from "./free-space.ts";
import { type PlacedLabel, pixelLayer, symbolSize, TO_BASELINE } from "./labels.ts";
import type { Lettering } from "./lettering/lettering.ts";
import { DASHES, fillOpacityOf, isHatched, isStacked, lineWidthOf } from "./marks.ts";
import type { Drawn } from "./points.ts";
import { colourOf, type Theme } from "./themes.ts";

export interface Legend {
  box: Box;
  /** Each with the left end of its swatch and the middle of its line, from the corner of the box. */
  entries: { label: string; layers: StyledLayer[]; x: number; y: number }[];
}

// In units of the legend's font size.
const SWATCH = 2;
const SWATCH_GAP = 0.5;
const COLUMN_GAP = 1;
const CLEARANCE = 0.45;
const FROM_FRAME = 1.1;

const fontSizeOf = (theme: Theme): number => Math.max(11.5, 0.9 * theme.fontSize);

/** As in papers: the data, the expectation with its bands, and the stack from the top down. */
function inReadingOrder(layers: readonly Layer[]): StyledLayer[] {
  const styled = layers.filter((layer) => layer.mark !== "cells");
  const rankOf = (layer: StyledLayer): number => {
    if (layer.mark === "rule") return 7;
    if (layer.tone === "ink") return layer.dash === "dotted" ? 6 : layer.dash ? 1 : 0;
    if (layer.tone === "inner" || layer.tone === "outer") return layer.tone === "inner" ? 2 : 3;
    if (isStacked(layer)) return 5 - styled.indexOf(layer) / styled.length;
    return isHatched(layer) ? 5.5 : 6;
  };
  return styled.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** The legend in one column, in two, and so on, each at the origin. */
function arrangements(layers: readonly Layer[], theme: Theme, lettering: Lettering): Legend[] {
  const size = fontSizeOf(theme);
  const labels = [...new Set(inReadingOrder(layers).flatMap(({ label }) => label || []))];
  const set = labels.map((label) => lettering.set(label));
  const tallest = Math.max(
    1.1,
    ...set.flatMap(({ pieces }) =>
      pieces.map((piece) => ("formula" in piece ? (piece.formula.ascent + piece.formula.descent) / 1000 : 0)),
    ),
  );
  const line = size * (tallest + 0.2);
  return [1, 2, 3, 4].slice(0, labels.length).map((columns) => {
    const rows = Math.ceil(labels.length / columns);
    const entries: Legend["entries"] = [];
    let x = 0;
    for (let first = 0; first < labels.length; first += rows) {
      labels.slice(first, first + rows).forEach((label, row) => {
        const own = layers.filter((layer): layer is StyledLayer => layer.mark !== "cells" && layer.label === label);
        entries.push({ label, layers: own, x, y: line * (row + 0.5) });
      });
      x +=
        size *
        (SWATCH + SWATCH_GAP + Math.max(...set.slice(first, first + rows).map(({ width }) => width)) + COLUMN_GAP);
    }
    return { entries, box: { left: 0, top: 0, right: x - size * COLUMN_GAP, bottom: rows * line } };
  });
}

const movedTo = ({ entries, box }: Legend, left: number, top: number): Legend => ({
  entries,
  box: { left, top, right: left + box.right, bottom: top + box.bottom },
});

/** How far across and down the free room each place is, in the order of preference. */
const PLACES = {
  "top right": [1, 0],
  "top left": [0, 0],
  "bottom left": [0, 1],
  "bottom right": [1, 1],
  top: [0.5, 0],
  bottom: [0.5, 1],
};

/** The y axis grows by these factors until there is room. Beyond the last, the legend would crowd out the data. */
const GROWTH = [1, 1.08, 1.16, 1.25, 1.35, 1.45, 1.6, 1.75, 1.9];

/** An axis can grow at its top if the user has not set that end, and if it cuts off nothing that would come back. */
function canGrow(drawn: readonly Drawn[], { y }: Frame): boolean {
  if (y.categories) return true;
  return typeof y.range?.[1] !== "number" && extentOf(valuesAlong(drawn, "y", false))[1] <= valueAt(y, 1.001);
}

function grown(frame: Frame, factor: number): Frame {
  const y = { ...frame.y, domain: [frame.y.domain[0], valueAt(frame.y, factor)] as [number, number] };
  // Rows of names keep their height.
  return { ...frame, y, height: frame.y.categories ? Math.round(factor * frame.height) : frame.height };
}

/**
 * Finds the legend of `layers` a place in the frame that covers nothing of `drawn`, and makes room at the top where
 * there is none. Failing that, it goes above the frame.
 */
export function placeLegend(
  layers: readonly Layer[],
  drawn: readonly Drawn[],
  frame: Frame,
  { theme, lettering, place }: { theme: Theme; lettering: Lettering; place?: LegendPlace },
): { frame: Frame; legend?: Legend } {
  const all = arrangements(layers, theme, lettering);
  if (all.length === 0 || place === "none") return { frame };
  const [inset, clearance] = [FROM_FRAME, CLEARANCE].map((length) => length * fontSizeOf(theme));
  const placesIn = ({ width, height }: Frame, legend: Legend): Legend[] => {
    const [across, down] = [width - 2 * inset - legend.box.right, height - 1.6 * inset - legend.box.bottom];
    const wanted = Object.entries(PLACES).filter(([name]) => (place ? name === place : across >= 0 && down >= 0));
    return wanted.map(([, [x, y]]) => movedTo(legend, inset + x * across, 0.8 * inset + y * down));
  };
  const forNames = all.map(({ box }) => 1 + (box.bottom + inset + clearance) / frame.height).reverse();
  const factors = !canGrow(drawn, frame) ? [1] : frame.y.categories ? [1, ...forNames] : GROWTH;
  for (const factor of place === "above" ? [] : factors) {
    const taller = grown(frame, factor);
    const isFree = freeSpace(drawn, taller);
    const free = all
      .flatMap((legend) => placesIn(taller, legend))
      .filter(({ box }) => box.right <= frame.width)
      .filter(({ box: { left, top, right, bottom } }) =>
        isFree({ left: left - clearance, top: top - clearance, right: right + clearance, bottom: bottom + clearance }),
      );
    // A rule can stop short of the legend, but is better left whole.
    const legend =
      free.find(({ box }) => !drawn.some(({ layer }) => layer.mark === "rule" && crosses(layer, box, taller))) ??
      free.find(({ box }) => box.top < inset);
    if (legend) return { frame: taller, legend };
  }
  const [chosen] = place ? placesIn(frame, all[0]) : [];
  const widest = all.findLast(({ box }) => box.right <= frame.width) ?? all[0];
  return { frame, legend: chosen ?? movedTo(widest, 0, -widest.box.bottom - clearance) };
}

const BOX = "M0,-0.4H2V0.4H0Z";
const HATCH = "M0,0L0.4,-0.4M0.1,0.4L0.9,-0.4M0.6,0.4L1.4,-0.4M1.1,0.4L1.9,-0.4M1.6,0.4L2,0";
const dot = (radius: number): string =>
  `M${1 - radius},0A${radius},${radius},0,1,0,${1 + radius},0A${radius},${radius},0,1,0,${1 - radius},0Z`;

/** The shapes that stand for a layer, in units of the font size. */
function swatchOf(layer: StyledLayer, theme: Theme, isSideways: boolean): Fragment[] {
  const colour = colourOf(layer.tone, theme);
  const dash = DASHES[layer.dash ?? "solid"];
  const filled = (shape: string, fillOpacity = 1): Fragment => ({
    shape,
    fill: colour,
    fillOpacity,
    stroke: null,
    strokeWidth: 0,
    strokeDash: [],
  });
  const stroked = (shape: string, strokeWidth: number): Fragment => ({
    ...filled(shape),
    fill: null,
    stroke: colour,
    strokeWidth,
    strokeDash: dash,
  });
  const line = stroked("M0,0H2", lineWidthOf(layer, theme));
  if (isHatched(layer)) return [{ ...stroked(HATCH, 0.8), stroke: theme.ink }];
  if (layer.mark === "points") {
    const bar = stroked(isSideways ? "M0.2,0H1.8" : "M1,-0.5V0.5", lineWidthOf(layer, theme));
    return [...(layer.low?.some(Number.isFinite) ? [bar] : []), filled(dot(0.22))];
  }
  if (fillOpacityOf(layer) === 0) return [line];
  const isOutlined = layer.mark === "steps" && layer.fill === "light";
  return [filled(BOX, fillOpacityOf(layer)), ...(isOutlined ? [stroked(BOX, 0.8 * theme.lineWidth)] : [])];
}

/** The swatches as a layer, and the labels to set beside them. */
export function drawLegend(
  { box, entries }: Legend,
  theme: Theme,
  isSideways: boolean,
): { layers: Fragment[]; labels: PlacedLabel[] } {
  const size = fontSizeOf(theme);
  const swatches = entries.flatMap(({ layers, x, y }) => {
    const shapes = new Map(
      layers.flatMap((layer) => swatchOf(layer, theme, isSideways)).map((one) => [JSON.stringify(one), one]),
    );
    return [...shapes.values()].map((swatch) => ({ ...swatch, x: box.left + x, y: box.top + y }));
  });
  return {
    layers: pixelLayer({ type: "point", opacity: 1, size: symbolSize(size) }, swatches),
    labels: entries.map(({ label, x, y }) => ({
      text: label,
      size,
      x: box.left + x + size * (SWATCH + SWATCH_GAP),
      y: box.top + y + size * TO_BASELINE,
    })),
  };
}
