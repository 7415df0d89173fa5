import type { Plot } from "./plot.ts";
import { inSigns, SUPERSCRIPT_SIGNS } from "./style/symbols.ts";

/** A result as people read it. Cells, the side panel, the terminal and every export show this one description. */
export interface Report {
  /** The result in a few words, for a list: "μ < 0.251 expected (95% CLs)". */
  headline: string;
  quantities: Quantity[];
  tables: Table[];
  plots: Plot[];
}

export interface Quantity {
  label: string;
  value: number;
  /** The Monte Carlo or statistical error. */
  error?: number;
  unit?: string;
  /** One plain sentence on what the number means. */
  reading?: string;
}

export interface Table {
  title: string;
  columns: string[];
  rows: (string | number)[][];
}

export const superscript = (exponent: number | string): string => inSigns(String(Number(exponent)), SUPERSCRIPT_SIGNS);

/** With commas from 10,000 up. Intl would add a tenth to the time of a short run. */
const grouped = (value: number): string =>
  String(value).replace(
    /^(-?)(\d{5,})/,
    (_match, sign, whole: string) => sign + whole.replace(/\B(?=(\d{3})+$)/g, ","),
  );

/** A number for people: counts in full, and others to `digits` significant digits. */
export function formatNumber(value: number | null, digits = 4): string {
  if (value === null || Number.isNaN(value)) return "n/a";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "-∞";
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e10) return grouped(value);
  if (size >= 1e-4 && size < 1e7) return grouped(Number(value.toPrecision(digits)));
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  return `${Number(mantissa)}×10${superscript(exponent)}`;
}

export function formatQuantity({ value, error, unit }: Quantity): string {
  return [formatNumber(value), error ? `± ${formatNumber(error, 2)}` : "", unit].filter(Boolean).join(" ");
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
