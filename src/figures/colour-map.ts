import type { Layer } from "../cards/plot.ts";
import { extentOf, type Fragment, type Scale, shareOf, ticksOf, withRange } from "./axes.ts";
import { pixelX, pixelY } from "./free-space.ts";
import { type PlacedLabel, pixelLayer, TO_BASELINE, UNCLIPPED } from "./labels.ts";
import type { Lettering } from "./lettering/lettering.ts";
import { type Canvas, vegaMark } from "./marks.ts";
import { isFiniteNumber, type PlotPoint } from "./points.ts";

type ColourMap = Extract<Layer, { mark: "cells" }>;

const STRIPS = 64;
/** What the colour bar takes beside the frame, with its numbers and title, in font sizes. */
export const COLOUR_BAR_ROOM = 6.5;

function scaleOfMap({ label, z, log = false, domain, range }: ColourMap): Scale {
  const [low, high] = domain ?? extentOf(z.flat(), log);
  const spread: [number, number] = low < high ? [low, high] : log ? [low / 2, 2 * high] : [low - 1, high + 1];
  return { title: label, log, domain: withRange(spread, { range }, log) };
}

/** A colour map, with its colour bar at the right of the frame. */
export function drawColourMap(
  map: ColourMap,
  points: PlotPoint[],
  canvas: Canvas,
  lettering: Lettering,
): { layers: Fragment[]; labels: PlacedLabel[] } {
  const { width, height, theme } = canvas;
  const scale = scaleOfMap(map);
  const shadeOf = (z = 0): number => Number(Math.min(1, Math.max(0, shareOf(scale, z))).toFixed(3));
  // The darkest part of viridis is left out, as contours would not show on it.
  const scheme = map.isMatrix ? { name: "redblue", extent: [0.92, 0.08] } : { name: "viridis", extent: [0.2, 1] };
  const fill = { field: "shade", type: "quantitative", scale: { scheme, domain: [0, 1] }, legend: null };
  const known = points.filter(({ z }) => isFiniteNumber(z));
  const rows = known.map(({ xLow, xHigh, yLow, yHigh, z }) => ({
    x: xLow,
    x2: xHigh,
    y: yLow,
    y2: yHigh,
    shade: shadeOf(z),
  }));
  // Neighbours overlap a little, which closes the seams that anti-aliasing leaves.
  const rectangles = vegaMark(
    { type: "rect", x2Offset: 0.7, y2Offset: canvas.y.categories ? 0.7 : -0.7 },
    rows,
    canvas,
    { fill },
  );

  const size = theme.fontSize;
  const [x, x2] = [width + 0.7 * size, width + 1.9 * size];
  const strips = Array.from({ length: STRIPS }, (_, strip) => ({
    y: (height * strip) / STRIPS,
    y2: Math.min(height, (height * (strip + 1)) / STRIPS + 0.7),
    shade: 1 - (strip + 0.5) / STRIPS,
  }));
  const inPixels = { type: "rect", ...UNCLIPPED, x, x2, y: { expr: "datum.y" }, y2: { expr: "datum.y2" } };
  const { major, minor, labels } = ticksOf(scale, height, () => 2.2 * size);
  const heightOf = (value: number): number => height * (1 - shareOf(scale, value));
  const tick = (length: number) => (value: number) => ({ x: x2 - length, x2, y: heightOf(value), y2: heightOf(value) });
  const outline = {
    type: "rect",
    ...UNCLIPPED,
    x,
    x2,
    y: 0,
    y2: height,
    filled: false,
    stroke: theme.ink,
    strokeWidth: 1,
  };
  const widest = size * Math.max(0, ...labels.map((label) => lettering.set(label).width));
  return {
    layers: [
      rectangles,
      { data: { values: strips }, mark: inPixels, encoding: { fill } },
      ...pixelLayer({ type: "rule", color: theme.ink }, [
        ...major.map(tick(0.5 * size)),
        ...minor.map(tick(0.25 * size)),
      ]),
      { data: { values: [{}] }, mark: outline },
    ],
    labels: [
      ...major.map((value, index) => ({
        text: labels[index],
        size,
        x: x2 + 4,
        y: heightOf(value) + TO_BASELINE * size,
      })),
      {
        text: map.label,
        size: Math.min(1.1 * size, height / lettering.set(map.label).width),
        x: x2 + widest + 1.6 * size,
        y: 0,
        angle: -90,
        align: "right",
      },
      ...(map.isMatrix ? matrixEntries(known, canvas) : []),
    ],
  };
}

/** Each entry of a matrix as a number, if there is room to read it. */
function matrixEntries(points: PlotPoint[], canvas: Canvas): PlacedLabel[] {
  const size = Math.min(0.85 * canvas.theme.fontSize, (pixelX(canvas, 1) - pixelX(canvas, 0)) / 2.9);
  if (size < 7) return [];
  return points
    .map(
      ({ xLow = 0, yLow = 0, z = 0 }): PlacedLabel => ({
        text: (Math.round(100 * z) / 100 + 0).toFixed(2).replace("-", "−"),
        x: pixelX(canvas, xLow + 0.5),
        y: pixelY(canvas, yLow + 0.5) + TO_BASELINE * size,
        size,
        align: "center",
        colour: Math.abs(z) > 0.7 ? "#ffffff" : "#000000",
      }),
    )
    .filter(({ x }) => x > 0 && x < canvas.width);
}
