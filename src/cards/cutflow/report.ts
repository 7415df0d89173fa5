import type { Count } from "../../samples/result.ts";
import type { CardResult } from "../card.ts";
import { formatMeasurement, formatNumber, type Report, type Table } from "../report.ts";

/** Each list has a count for each of the steps. */
export interface CutflowResult extends CardResult {
  steps: string[];
  background: Record<string, Count[]>;
  total_background?: Count[];
  signal: Record<string, Count[]>;
  observed?: Count[];
}

const formatYield = ({ events, yield: value, yield_error: error }: Count): string =>
  value === null ? formatNumber(events) : formatMeasurement(value, error);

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
