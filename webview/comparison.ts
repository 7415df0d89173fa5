import type { Axis, Layer, Plot, Tone } from "../src/cards/plot.ts";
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

type Curve = Extract<Layer, { mark: "line" | "steps" | "points" }>;

const isCurve = (layer: Layer): layer is Curve => ["line", "steps", "points"].includes(layer.mark);

/**
 * The curves and points of both results, in their own line styles. Each colour of each result gets a colour of its own,
 * which `colours` keeps for all panels of a plot. Filled areas are left out, as they would hide each other.
 */
function overlaid(panels: { y: Axis; layers: Layer[] }[], colours: string[]): Layer[] {
  const toneOf = (index: number, tone: Tone): number => {
    const name = `${index} ${tone}`;
    return colours.includes(name) ? colours.indexOf(name) : colours.push(name) - 1;
  };
  const curves = panels.flatMap(({ y, layers }, index) => {
    const own = layers.filter(isCurve);
    const fallback = own.some(({ label }) => label) ? undefined : y.title;
    return own.map((layer): Layer => {
      const label = layer.label ?? fallback;
      return {
        ...layer,
        ...(layer.mark === "steps" && { fill: undefined }),
        sharedLabel: undefined,
        label: label && `${markOf(index)}: ${label}`,
        tone: toneOf(index, layer.tone),
      };
    });
  });
  // A threshold that both results have is drawn once, in grey. Any other is marked as its result's own.
  const rulesOf = panels.map(({ layers }) => layers.filter((layer) => layer.mark === "rule"));
  const rules = rulesOf.flatMap((own, index) =>
    own.flatMap((rule): Layer[] => {
      const isShared = rulesOf[1 - index].some((other) => JSON.stringify(other) === JSON.stringify(rule));
      if (isShared) return index === 0 ? [{ ...rule, tone: "muted" }] : [];
      return [{ ...rule, label: rule.label && `${markOf(index)}: ${rule.label}`, tone: toneOf(index, rule.tone) }];
    }),
  );
  return curves.length > 0 ? [...rules, ...curves] : [];
}

const isSameAxis = (a: Axis, b: Axis): boolean => a.title === b.title && String(a.categories) === String(b.categories);

/** An axis that holds the ranges of both. */
function joined(a: Axis, b: Axis): Axis {
  const ends = a.domain && b.domain && [...a.domain, ...b.domain];
  return { ...a, log: a.log && b.log, domain: ends && [Math.min(...ends), Math.max(...ends)] };
}

/** The plots that both reports have on like axes, with the curves and points of both. */
export function overlaidPlots([first, second]: Report[]): Plot[] {
  return first.plots.flatMap((plot) => {
    const twin = second.plots.find(({ id, x, y }) => id === plot.id && isSameAxis(x, plot.x) && isSameAxis(y, plot.y));
    const colours: string[] = [];
    const layers = twin ? overlaid([plot, twin], colours) : [];
    if (!twin || layers.length === 0) return [];
    const lowerLayers = plot.lower && twin.lower ? overlaid([plot.lower, twin.lower], colours) : [];
    const lower =
      plot.lower && twin.lower && lowerLayers.length > 0
        ? { y: joined(plot.lower.y, twin.lower.y), layers: lowerLayers }
        : undefined;
    return [{ id: plot.id, title: plot.title, x: joined(plot.x, twin.x), y: joined(plot.y, twin.y), layers, lower }];
  });
}
