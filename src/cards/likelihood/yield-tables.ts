// The tables of yields that a paper prints: a row for each process, and a column for each region.
import type { LikelihoodResult } from "../../analysis/summary.ts";
import { sum } from "../../numerics/vectors.ts";
import type { ChannelYields, Yield } from "../../statistics/results.ts";
import { formatMeasurement, formatNumber, type Table } from "../report.ts";

const cellOf = (own?: Yield): string => (own ? formatMeasurement(own.value, own.error) : "–");

interface Rows {
  /** Whether the signal has rows, and whether the sum of all processes has one. */
  signal: boolean;
  total: boolean;
}

function yieldTable(title: string, channels: ChannelYields[], shown: Rows, result: LikelihoodResult): Table {
  const row = (name: string, pick: (channel: ChannelYields) => Yield | undefined): string[] => [
    name,
    ...channels.map((channel) => cellOf(pick(channel))),
  ];
  const rowsOf = (role: "signal" | "background"): string[][] => {
    const all = channels.flatMap((channel) => Object.entries(channel[role]));
    // A control region without a signal has an empty one, which is no process.
    const names = all.flatMap(([name, { value }]) => (name === "signal" && value === 0 ? [] : name));
    return [...new Set(names)].map((name) => row(name, (channel) => new Map(Object.entries(channel[role])).get(name)));
  };
  const [background, signal] = [rowsOf("background"), shown.signal ? rowsOf("signal") : []];
  const counts = result.channels.flatMap(({ observed }) => (observed ? formatNumber(sum(observed)) : []));
  return {
    title,
    columns: ["Process", ...channels.map(({ name }) => name)],
    rows: [
      ...background,
      ...(background.length > 1 ? [row("Total background", (channel) => channel.total_background)] : []),
      ...signal,
      ...(shown.total && background.length + signal.length > 1 ? [row("Total", ({ total }) => total)] : []),
      ...(counts.length > 0 ? [["Data", ...counts]] : []),
    ],
  };
}

/** `where` is the point at which the signal is given before the fit. */
export function yieldTables(result: LikelihoodResult, where: string): Table[] {
  const { before_fit: before, background_only: alone, best_fit: best } = result.yields;
  const isMixture = result.at !== undefined;
  const tables: [string, ChannelYields[] | undefined, Rows][] = [
    [`Yields before the fit, at ${where}`, before, { signal: true, total: isMixture }],
    ["Yields after the background-only fit", alone, { signal: false, total: false }],
    [`Yields after the fit${isMixture ? "" : " with signal"}`, best, { signal: true, total: true }],
  ];
  return tables.flatMap(([title, channels, rows]) => (channels ? yieldTable(title, channels, rows, result) : []));
}
