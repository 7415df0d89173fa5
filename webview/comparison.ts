import type { Layer, Plot } from "../src/cards/plot.ts";
import { formatNumber, formatQuantity, type Report } from "../src/cards/report.ts";

const MARKS = ["A", "B"];

export const markOf = (index: number): string => MARKS[index];

/** Each quantity of either report: its label, both values, and the second over the first. */
export function comparedRows(reports: Report[]): string[][] {
  const labels = new Set(reports.flatMap((report) => report.quantities.map((quantity) => quantity.label)));
  return [...labels].map((label) => {
    const found = reports.map((report) => report.quantities.find((quantity) => quantity.label === label));
    const [first, second] = found;
    const ratio = first && second && first.unit === second.unit ? formatNumber(second.value / first.value, 3) : "";
    return [
      label,
      ...found.map((quantity) => (quantity ? formatQuantity({ ...quantity, error: undefined }) : "")),
      ratio,
    ];
  });
}

/** A plot's curves, coloured by the result that they belong to. Filled areas would hide each other. */
function curvesOf(plot: Plot, index: number): Layer[] {
  const curves = plot.layers.filter((layer) => layer.mark === "line" || layer.mark === "steps");
  return curves.slice(0, 3).map((layer, order) => ({
    ...layer,
    ...(layer.mark === "steps" && { fill: undefined }),
    label: `${markOf(index)}: ${layer.label ?? plot.y.title}`,
    tone: index,
    dash: ([undefined, "dashed", "dotted"] as const)[order],
  }));
}

/** The plots that both reports have, with the curves of both on one pair of axes. */
export function overlaidPlots([first, second]: Report[]): Plot[] {
  return first.plots.flatMap((plot) => {
    const twin = second.plots.find(({ id, x, y }) => id === plot.id && x.title === plot.x.title && !y.categories);
    const layers = twin ? [plot, twin].flatMap(curvesOf) : [];
    if (layers.length === 0) return [];
    const [x, y] = [plot.x, plot.y].map((axis) => ({ ...axis, domain: undefined }));
    return [{ id: plot.id, title: plot.title, x, y, layers }];
  });
}
