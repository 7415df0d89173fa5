import { sum } from "../numerics/vectors.ts";
import { defineTask } from "../runtime/task.ts";
import { type ColumnOverview, joinOverviews, overviewOf } from "./column-overview.ts";
import type { Column, FlatColumn } from "./columns.ts";
import type { OpenOptions } from "./formats/format.ts";
import { openEventFile } from "./formats/registry.ts";
import { numbersOf } from "./rows.ts";

export interface InspectionJob {
  path: string;
  options: OpenOptions;
  names: string[];
  /** Each index of the task reads this many parts, so that the file is not opened for every one. */
  partsEach: number;
}

export interface InspectedRows {
  events: number;
  sumOfWeights: number;
  /** In the order of `names`. It is empty until there are events. */
  columns: ColumnOverview[];
}

export const NO_EVENTS: InspectedRows = { events: 0, sumOfWeights: 0, columns: [] };

export function joinInspected(first: InspectedRows, second: InspectedRows): InspectedRows {
  if (first.events === 0) return second;
  if (second.events === 0) return first;
  return {
    events: first.events + second.events,
    sumOfWeights: first.sumOfWeights + second.sumOfWeights,
    columns: first.columns.map((overview, index) => joinOverviews(overview, second.columns[index])),
  };
}

export default defineTask<InspectionJob, InspectedRows>(
  "inspect",
  async ({ path, options, names, partsEach }, index) => {
    const file = await openEventFile(path, options);
    try {
      let inspected = NO_EVENTS;
      for (let part = index * partsEach; part < Math.min(file.parts, (index + 1) * partsEach); part++) {
        for await (const { rows, columns } of file.read(part, names)) {
          const weights = file.generator && (columns.get(file.generator.weight) as FlatColumn);
          inspected = joinInspected(inspected, {
            events: rows,
            sumOfWeights: weights ? sum(numbersOf(weights)) : 0,
            columns: names.map((name) => overviewOf(columns.get(name) as Column)),
          });
        }
      }
      return inspected;
    } finally {
      file.close();
    }
  },
);
