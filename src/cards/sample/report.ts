import type { Count, SampleResult, WeightSummary } from "../../samples/result.ts";
import { formatNumber, type Quantity, type Report, type Table } from "../report.ts";

function quantitiesOf(result: SampleResult): Quantity[] {
  const quantities: Quantity[] = [{ label: "Events", value: result.events, reading: "The rows that pass the cut." }];
  if (result.yield !== null) {
    const reading = "The events expected after the cut, with the error from the size of the sample.";
    quantities.push({ label: "Yield", value: result.yield, error: result.yield_error ?? undefined, reading });
  }
  if (Math.round(result.effective_events) !== result.events) {
    const reading = "This many events of equal weight would be as precise.";
    quantities.push({ label: "Effective events", value: result.effective_events, reading });
  }
  if (result.cross_section_fb) {
    const reading = "Before every cut, with any K-factor and without scale factors.";
    quantities.push({ label: "Cross-section", value: result.cross_section_fb, unit: "fb", reading });
  }
  return quantities;
}

function normalisationTable({ normalisation }: SampleResult): Table {
  const held = ({ events_in_files: events, generated_events: generated }: WeightSummary): string =>
    formatNumber(events) + (generated === undefined ? "" : ` of ${formatNumber(generated)} generated`);
  const columns = ["Sample", "Events in the files", "Weight w", "Generator's weight g", "Σg", "Σg is from"];
  const shown = normalisation.some(({ sum_of_weights }) => sum_of_weights !== undefined) ? columns.length : 3;
  const rows = normalisation.map((one) => {
    const { sample, weight, generator_weight = "", sum_of_weights = "", sum_of_weights_from = "" } = one;
    return [sample, held(one), weight, generator_weight, sum_of_weights, sum_of_weights_from].slice(0, shown);
  });
  return { title: "Normalisation", columns: columns.slice(0, shown), rows, isDiagnostic: true };
}

function tablesOf(result: SampleResult): Table[] {
  const { cutflow, parts, columns, other_columns: others, yield: total } = result;
  const headings = total === null ? ["Events"] : ["Events", "Yield", "Error"];
  const cells = (count: Count): number[] =>
    [count.events, count.yield ?? Number.NaN, count.yield_error ?? Number.NaN].slice(0, headings.length);
  const errors = total === null ? undefined : { 2: 3 };
  const more = others.count > others.names.length ? `, and ${others.count - others.names.length} more` : "";
  return [
    {
      title: "Cutflow",
      columns: ["Step", ...headings, "Efficiency"],
      rows: cutflow.length > 1 ? cutflow.map((step) => [step.step, ...cells(step), step.efficiency]) : [],
      errors,
    },
    {
      title: "Parts",
      columns: ["Sample", ...headings],
      rows: parts.length > 1 ? parts.map((part) => [part.name, ...cells(part)]) : [],
      errors,
      isDiagnostic: true,
    },
    normalisationTable(result),
    {
      title: "Columns, after the cut and without weights",
      columns: ["Column", "Mean", "Smallest", "Largest", "Missing"],
      rows: Object.entries(columns).map(([name, { mean, min, max, missing }]) => [name, mean, min, max, missing]),
      isDiagnostic: true,
    },
    {
      title: "Other columns",
      columns: ["Names"],
      rows: others.count > 0 ? [[others.names.join(", ") + more]] : [],
      isDiagnostic: true,
    },
  ].filter((table) => table.rows.length > 0);
}

export function reportSample(result: SampleResult): Report {
  const expected = result.yield === null ? "no normalisation" : `${formatNumber(result.yield)} expected`;
  return {
    headline: `${formatNumber(result.events)} event${result.events === 1 ? "" : "s"}, ${expected}`,
    quantities: quantitiesOf(result),
    tables: tablesOf(result),
    plots: [],
  };
}
