import { formatNumber } from "../cards/report.ts";
import type { Fragment, Scale } from "./axes.ts";
import { type Canvas, markOf } from "./marks.ts";
import { type Drawn, isNumber } from "./points.ts";

function describe(scale: Scale, value?: number, low?: number, high?: number): string {
  if (scale.categories && isNumber(value)) return scale.categories[Math.round(value)] ?? "";
  return isNumber(value) ? formatNumber(value) : `${formatNumber(low ?? null)} to ${formatNumber(high ?? null)}`;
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
  return markOf({ type: "circle", size: 220, opacity: 0, tooltip: { expr: "datum.tip" } }, rows, canvas, {}, false);
}
