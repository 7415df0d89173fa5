import type { Layer } from "../cards/plot.ts";
import { formatNumber } from "../cards/report.ts";
import type { Fragment, Scale } from "./axes.ts";
import { type Drawn, isFiniteNumber, type PlotPoint } from "./points.ts";
import { colourOf, type Theme } from "./themes.ts";

export interface Canvas {
  x: Scale;
  y: Scale;
  theme: Theme;
}

type Styled = Exclude<Layer, { mark: "cells" }>;
type Row = Partial<Record<"x" | "x2" | "y" | "y2" | "z", number | null>>;

export const DASHES = { solid: [], dashed: [6, 4], dotted: [1.5, 3] };

export function fillOpacityOf(layer: Styled): number {
  if (layer.mark === "steps") return layer.fill === "stacked" ? 0.8 : layer.fill === "light" ? 0.18 : 0;
  if (layer.mark === "bars") return 0.85;
  if (layer.mark !== "band" && layer.mark !== "region") return 0;
  return layer.tone === "inner" || layer.tone === "outer" ? 1 : 0.25;
}

/** Zero and below have no place on a logarithmic axis: they go just off its end, or else leave a gap. */
function placed(value: number | null | undefined, scale: Scale, offEnd: boolean): number | null {
  if (!isFiniteNumber(value)) return null;
  if (!scale.log || value > 0) return value;
  return offEnd ? scale.domain[0] / 1000 : null;
}

/** One Vega-Lite layer, with a channel for each field of the rows. The axes belong to the frame. */
function vegaMark(mark: Fragment, rows: Row[], canvas: Canvas, extra: Fragment = {}, offEnd = true): Fragment {
  const channels = (["x", "x2", "y", "y2"] as const).filter((channel) => channel in (rows[0] ?? {}));
  const values = rows.map((row) => {
    const positions = channels.map((channel) => [
      channel,
      placed(row[channel], channel[0] === "x" ? canvas.x : canvas.y, offEnd),
    ]);
    return { ...row, ...Object.fromEntries(positions) };
  });
  const encoding = channels.map((field) => [
    field,
    field.length > 1 ? { field } : { field, type: "quantitative", axis: null, stack: null },
  ]);
  return { data: { values }, mark: { clip: true, ...mark }, encoding: { ...Object.fromEntries(encoding), ...extra } };
}

/** Joins the rows in their own order, and leaves a gap at each missing value. */
const AS_GIVEN = { order: false, invalid: "break-paths-filter-domains" };

/** A bin gives a vertex at each of its edges. */
const vertices = (points: PlotPoint[], heights: (point: PlotPoint) => Row): Row[] =>
  points.flatMap((point) =>
    (point.x === undefined ? [point.xLow, point.xHigh] : [point.x]).map((x) => ({ x, ...heights(point) })),
  );

function styledMarks(layer: Styled, points: PlotPoint[], canvas: Canvas): Fragment[] {
  const { theme } = canvas;
  const color = colourOf(layer.tone, theme);
  const stroke = { color, strokeWidth: theme.lineWidth, strokeDash: DASHES[layer.dash ?? "solid"] };
  const fill = { color, opacity: fillOpacityOf(layer) };
  const xy = points.map(({ x, y }) => ({ x, y }));
  const line = (rows: Row[], offEnd: boolean): Fragment =>
    vegaMark({ type: "line", ...stroke, ...AS_GIVEN, strokeJoin: "round" }, rows, canvas, {}, offEnd);
  const area = (heights: (point: PlotPoint) => Row): Fragment =>
    vegaMark({ type: "area", orient: "vertical", ...fill, ...AS_GIVEN }, vertices(points, heights), canvas);
  const between = (point: PlotPoint): Row => ({ y: point.yHigh, y2: point.yLow });
  switch (layer.mark) {
    case "line":
      return [line(xy, false)];
    case "band":
      return [area(between)];
    case "steps": {
      if (layer.fill === "stacked") return [area(between)];
      const outline = line(
        vertices(points, ({ y }) => ({ y })),
        true,
      );
      return layer.fill ? [area(({ y }) => ({ y, y2: 0 })), outline] : [outline];
    }
    case "region":
      return [
        vegaMark({ type: "line", fill: color, fillOpacity: fill.opacity, strokeWidth: 0, ...AS_GIVEN }, xy, canvas),
      ];
    case "rule":
      return [vegaMark({ type: "rule", ...stroke, strokeWidth: 0.75 * theme.lineWidth }, points, canvas, {}, false)];
    case "bars":
      return [
        vegaMark(
          { type: "rect", ...fill },
          points.map(({ x, y = 0 }) => ({ x: 0, x2: x, y: y - 0.35, y2: y + 0.35 })),
          canvas,
        ),
      ];
    case "points": {
      const bars = points.map((at) =>
        canvas.y.categories ? { x: at.xLow, x2: at.xHigh, y: at.y } : { x: at.x, y: at.yLow, y2: at.yHigh },
      );
      const markers = vegaMark(
        { type: "circle", color, opacity: 1, size: points.length > 100 ? 9 : 30 },
        xy,
        canvas,
        {},
        false,
      );
      const whole = bars.filter((bar) => Object.values(bar).every(isFiniteNumber));
      return whole.length > 0
        ? [vegaMark({ type: "rule", ...stroke, strokeWidth: layer.thick ? 3.6 : 1.2 }, whole, canvas), markers]
        : [markers];
    }
  }
}

export function marksOf({ layer, points }: Drawn, canvas: Canvas): Fragment[] {
  if (points.length === 0) return [];
  if (layer.mark !== "cells") return styledMarks(layer, points, canvas);
  const rows = points
    .filter(({ z }) => isFiniteNumber(z))
    .map(({ xLow, xHigh, yLow, yHigh, z }) => ({ x: xLow, x2: xHigh, y: yLow, y2: yHigh, z }));
  const legend = { type: "gradient", title: layer.label, orient: "right", titleOrient: "right", gradientLength: 200 };
  const fill = { field: "z", type: "quantitative", scale: { scheme: "viridis" }, legend };
  // Neighbours overlap a little, which closes the seams that anti-aliasing leaves.
  return [vegaMark({ type: "rect", x2Offset: 0.6, y2Offset: -0.6 }, rows, canvas, { fill })];
}

function describe(scale: Scale, value?: number, low?: number, high?: number): string {
  if (scale.categories && isFiniteNumber(value)) return scale.categories[Math.round(value)] ?? "";
  return isFiniteNumber(value) ? formatNumber(value) : `${formatNumber(low ?? null)} to ${formatNumber(high ?? null)}`;
}

const middle = (low = Number.NaN, high = Number.NaN): number => (low + high) / 2;

/** Unseen targets at every datum. Each tooltip is data, so no title or label becomes part of an expression. */
export function tooltipLayer(drawn: readonly Drawn[], canvas: Canvas): Fragment {
  const rows = drawn
    .filter(({ layer }) => layer.mark !== "rule" && layer.mark !== "region")
    .flatMap(({ layer, points }) =>
      points.map(({ x, xLow, xHigh, y, yLow, yHigh, z }) => ({
        x: x ?? middle(xLow, xHigh),
        y: layer.mark === "steps" ? (yHigh ?? y) : (y ?? middle(yLow, yHigh)),
        tip: {
          ...(layer.label ? (z === undefined ? { title: layer.label } : { [layer.label]: formatNumber(z) }) : {}),
          [canvas.x.title || "x"]: describe(canvas.x, x, xLow, xHigh),
          [canvas.y.title || "y"]: describe(canvas.y, y, yLow, yHigh),
        },
      })),
    );
  return vegaMark({ type: "circle", size: 220, opacity: 0, tooltip: { expr: "datum.tip" } }, rows, canvas, {}, false);
}
