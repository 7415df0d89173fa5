import type { ColumnInfo } from "../events/columns.ts";
import { type Generator, openGenerator } from "../events/generators/generator.ts";
import type { Origin } from "../events/origin.ts";
import { keyOf } from "../runtime/hash.ts";

/** The files of one process, or a generator. */
export interface Dataset {
  key: string;
  origins: Origin[];
  /** Those that every file has. */
  columns: ColumnInfo[];
  /** The column of nominal weights, where the files bring their own cross-section. */
  nominalWeight?: string;
  /** Whether reading a few more columns for the summary costs next to nothing. */
  cheap: boolean;
  /** How many of the events that the card asks for one event stands for. It is 1 unless they are redrawn. */
  multiplicity: number;
}

export function generatedDataset(generator: Generator, multiplicity = 1): Dataset {
  const { columns, parts, partRows } = openGenerator(generator);
  const key = keyOf(generator);
  const origin: Origin = { kind: "generator", key, shown: "the generated events", parts, partRows, generator };
  return { key, origins: [origin], columns, cheap: true, multiplicity };
}
