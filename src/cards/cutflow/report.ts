import type { Count } from "../../samples/result.ts";
import type { CardResult } from "../card.ts";
import { formatNumber, type Report, type Table } from "../report.ts";

/** Each list has a count for each of the steps. */
export interface CutflowResult extends CardResult {
  steps: string[];
  background: Record<string, Count[]>;
  total_background?: Count[];
  signal: Record<string, Count[]>;
  observed?: Count[];
}

/** As in a paper: the error to two significant digits, and the yield to the same decimal place. */
function formatYield({ events, yield: value, yield_error: error }: Count): string {
  if (value === null) return formatNumber(events);
  if (!error || !Number.isFinite(error) || error < 1e-6)
    return formatNumber(value) + (error ? ` ± ${formatNumber(error, 2)}` : "");
  const decimals = 1 - Math.floor(Math.log10(Number(error.toPrecision(2))));
  const rounded = (number: number): string =>
    decimals > 0 ? number.toFixed(decimals) : formatNumber(Math.round(number / 10 ** -decimals) * 10 ** -decimals);
  return `${rounded(value)} ± ${rounded(error)}`;
}

export function reportCutflow(result: CutflowResult): Report {
  const { steps, background, total_background: total, signal, observed } = result;
  const columns = Object.entries(background);
  if (total && columns.length > 1) columns.push(["Total background", total]);
  columns.push(...Object.entries(signal));
  if (observed) columns.push(["Data", observed]);
  const table = (title: string, cell: (count: Count) => string | number): Table => ({
    title,
    columns: ["Cut", ...columns.map(([name]) => name)],
    rows: steps.map((step, row) => [step, ...columns.map(([, counts]) => cell(counts[row]))]),
  });
  const left = (name: string, counts?: Count[]): string[] => {
    const last = counts?.at(-1);
    return last ? [`${formatNumber(last.yield ?? last.events)} ${name}`] : [];
  };
  const signals = Object.entries(signal).slice(0, 1);
  const ends = [...left("background", total), ...signals.flatMap((one) => left(...one)), ...left("observed", observed)];
  return {
    headline: `After all cuts: ${ends.join(", ")}`,
    quantities: [],
    tables: [
      table("Expected events, with the simulation's statistical error", formatYield),
      table("Events in the files", ({ events }) => events),
    ],
    plots: [],
  };
}
