import type { Axis } from "../cards/plot.ts";
import { superscript } from "../cards/report.ts";
import { type Drawn, isFiniteNumber } from "./points.ts";

/** A piece of a Vega-Lite spec. */
export type Fragment = Record<string, unknown>;

/** An axis with its range settled. */
export interface Scale extends Axis {
  domain: [number, number];
}

/** Below this, a logarithmic axis would spend its height on empty tails. */
const MOST_DECADES = 12;
const MARGIN = 0.06;

function rangeOf(drawn: readonly Drawn[], along: "x" | "y", log: boolean): [number, number] {
  const values = drawn.flatMap(({ layer, points }) => {
    const fromZero = layer.mark === (along === "y" ? "steps" : "bars") ? [0] : [];
    return [...fromZero, ...points.flatMap((point) => [point[along], point[`${along}Low`], point[`${along}High`]])];
  });
  const usable = values
    .filter(isFiniteNumber)
    .filter((value) => !log || value > 0)
    .map((value) => (log ? Math.log10(value) : value));
  let low = usable.reduce((least, value) => Math.min(least, value), usable[0] ?? 0);
  let high = usable.reduce((most, value) => Math.max(most, value), low);
  if (log) low = Math.max(low, high - MOST_DECADES);
  const marks = drawn.map(({ layer }) => layer.mark);
  const fillsAxis =
    marks.includes("cells") || (along === "x" && marks.some((mark) => ["line", "steps", "band"].includes(mark)));
  const margin = high === low ? Math.abs(high) / 10 || 1 : fillsAxis ? 0 : MARGIN * (high - low);
  if (log || low !== 0) low -= margin;
  high += margin;
  return log ? [10 ** low, 10 ** high] : [low, high];
}

/** `log` overrides the axis's own choice. */
export function scaleOf(axis: Axis, drawn: readonly Drawn[], along: "x" | "y", log = axis.log ?? false): Scale {
  if (axis.categories) {
    const last = axis.categories.length - 0.4;
    return { ...axis, log: false, domain: along === "x" ? [-0.6, last] : [last, -0.6] };
  }
  const own = log === (axis.log ?? false) && axis.domain?.every(isFiniteNumber) ? axis.domain : undefined;
  return { ...axis, log, domain: own ?? rangeOf(drawn, along, log) };
}

const SMALLEST_EXPONENT = -60;
const EXPONENT = "log(datum.value) / LN10";
const IS_DECADE = `abs(${EXPONENT} - round(${EXPONENT})) < 1e-6`;

/** Labels for powers of ten, which axes look up by exponent. */
export const DECADE_LABELS = {
  name: "decades",
  value: Array.from({ length: 1 - 2 * SMALLEST_EXPONENT }, (_, index) => {
    const exponent = index + SMALLEST_EXPONENT;
    return exponent === 0 || exponent === 1 ? String(10 ** exponent) : `10${superscript(exponent)}`;
  }),
};

/** `tickSize` is negative for inward ticks. A list of names is read from the parameter `names`. */
export function axisOf(scale: Scale, names: string, length: number, tickSize: number): Fragment {
  const [low, high] = scale.domain;
  const common = { title: scale.title || null, tickSize, labelPadding: 4 + Math.max(0, -tickSize), zindex: 0 };
  if (scale.categories) {
    const values = scale.categories.map((_, index) => index);
    return { ...common, values, labelExpr: `${names}[datum.value]`, labelOverlap: false, labelLimit: 260, grid: false };
  }
  const decades = Math.log10(high / low);
  if (!scale.log || decades < 1) {
    const size = Math.max(Math.abs(low), Math.abs(high));
    const format = size >= 1e6 || size < 1e-3 ? "~e" : "~f";
    const labelExpr = "datum.value == 0 ? '0' : replace(datum.label, 'e+', 'e')";
    return { ...common, tickCount: Math.max(3, Math.round(length / 60)), format: scale.log ? "~g" : format, labelExpr };
  }
  // A short axis may hold only one power of ten, so it labels the twos and fives as well.
  const leading = `round(datum.value / pow(10, floor(${EXPONENT} + 1e-9)))`;
  const inFull = `${leading} == 1 || ${leading} == 2 || ${leading} == 5 ? format(datum.value, '~g') : ''`;
  const asPowers = `${IS_DECADE} ? decades[round(${EXPONENT}) - (${SMALLEST_EXPONENT})] : ''`;
  return {
    ...common,
    tickCount: decades > 8 ? 6 : 10,
    labelExpr: decades < 2.2 ? inFull : asPowers,
    labelOverlap: false,
    tickSize: { condition: { test: IS_DECADE, value: tickSize }, value: tickSize / 2 },
    gridOpacity: { condition: { test: IS_DECADE, value: 1 }, value: 0 },
  };
}
