import { parseLuminosityInvFb } from "../../events/units.ts";
import type { ParameterValue, ParameterValues } from "../card.ts";
import type { Axis } from "../plot.ts";
import { formatNumber } from "../report.ts";

/** A scanned parameter as an axis. */
export interface Dimension {
  name: string;
  unit?: string;
  axis: Axis;
  /** Of each point. */
  positions: number[];
}

/** Points that differ only along some dimensions. */
export interface Slice {
  /** The values that they share, among the parameters that tell slices apart. */
  fixed: ParameterValues;
  indices: number[];
}

export const describeValue = (value: ParameterValue): string =>
  typeof value === "number" ? formatNumber(value, 7) : typeof value === "string" ? value : JSON.stringify(value);

export const describePoint = (parameters: ParameterValues): string =>
  Object.entries(parameters)
    .map(([name, value]) => `${name} = ${describeValue(value)}`)
    .join(", ");

function measure(name: string, value: ParameterValue): { amount: number; unit?: string } {
  if (name === "luminosity") return { amount: parseLuminosityInvFb(String(value)), unit: "fb⁻¹" };
  const [, amount, unit] = /^([-+]?[\d.]+(?:e[-+]?\d+)?) *(\D*)$/i.exec(String(value)) ?? [];
  return { amount: Number(amount), unit: unit || undefined };
}

/** Luminosities may be equal in different units. */
export function isSameValue(name: string, a: ParameterValue, b: ParameterValue): boolean {
  if (name !== "luminosity") return String(a) === String(b);
  return Math.abs(measure(name, a).amount / measure(name, b).amount - 1) < 1e-12;
}

/** Whether values span a decade and are spread more evenly in their logarithms than in themselves. */
function looksLogarithmic(values: readonly number[]): boolean {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const widestGap = (list: number[]): number =>
    Math.max(...list.slice(1).map((value, i) => value - list[i])) / (list[list.length - 1] - list[0]);
  const spansDecade = sorted[0] > 0 && sorted[sorted.length - 1] >= 10 * sorted[0];
  return spansDecade && (sorted.length === 2 || 1.5 * widestGap(sorted.map(Math.log)) < widestGap(sorted));
}

export function dimensionOf(name: string, points: readonly ParameterValues[]): Dimension {
  const measures = points.map((point) => measure(name, point[name]));
  const [{ unit }] = measures;
  if (measures.every((other) => Number.isFinite(other.amount) && other.unit === unit)) {
    const positions = measures.map(({ amount }) => amount);
    const title = name === "luminosity" ? "Luminosity" : name;
    return {
      name,
      unit,
      positions,
      axis: { title: unit ? `${title} [${unit}]` : title, log: looksLogarithmic(positions) },
    };
  }
  const texts = points.map((point) => describeValue(point[name]));
  const categories = [...new Set(texts)];
  return { name, positions: texts.map((text) => categories.indexOf(text)), axis: { title: name, categories } };
}

function groupBy(points: readonly ParameterValues[], names: string[]): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  points.forEach((point, index) => {
    const key = JSON.stringify(names.map((name) => point[name]));
    const group = groups.get(key) ?? [];
    group.push(index);
    groups.set(key, group);
  });
  return groups;
}

export const distinctValues = (name: string, points: readonly ParameterValues[]): number =>
  groupBy(points, [name]).size;

/**
 * The parameters that tell apart points which agree on `along`. A cross-section that follows the masses is not one: it
 * has more values than they do, so those with the fewest are tried first.
 */
export function independentOf(along: string[], points: readonly ParameterValues[]): string[] {
  const names = Object.keys(points[0]).filter((name) => !along.includes(name));
  const counts = new Map(names.map((name) => [name, distinctValues(name, points)]));
  const chosen = [...along];
  for (const [name] of [...counts].sort(([, a], [, b]) => a - b)) {
    if (groupBy(points, [...chosen, name]).size > groupBy(points, chosen).size) chosen.push(name);
  }
  return names.filter((name) => chosen.includes(name));
}

/** Lines along one dimension, each in order, or planes of two. */
export function slicesAlong(dimensions: readonly Dimension[], points: readonly ParameterValues[]): Slice[] {
  const names = independentOf(
    dimensions.map(({ name }) => name),
    points,
  );
  const [{ positions }] = dimensions;
  return [...groupBy(points, names).values()].map((indices) => ({
    fixed: Object.fromEntries(names.map((name) => [name, points[indices[0]][name]])),
    indices: indices.sort((a, b) => positions[a] - positions[b]),
  }));
}
