import { sum } from "../numerics/vectors.ts";
import { defineTask } from "../runtime/task.ts";
import { type ColumnSummary, joinSummaries, summarise } from "./column-summary.ts";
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

export interface Tally {
  events: number;
  sumOfWeights: number;
  /** In the order of `names`. It is empty until there are events. */
  columns: ColumnSummary[];
}

export const NO_EVENTS: Tally = { events: 0, sumOfWeights: 0, columns: [] };

export function joinTallies(first: Tally, second: Tally): Tally {
  if (first.events === 0) return second;
  if (second.events === 0) return first;
  return {
    events: first.events + second.events,
    sumOfWeights: first.sumOfWeights + second.sumOfWeights,
    columns: first.columns.map((summary, index) => joinSummaries(summary, second.columns[index])),
  };
}

export default defineTask<InspectionJob, Tally>("inspect", async ({ path, options, names, partsEach }, index) => {
  const file = await openEventFile(path, options);
  try {
    let tally = NO_EVENTS;
    for (let part = index * partsEach; part < Math.min(file.parts, (index + 1) * partsEach); part++) {
      for await (const { rows, columns } of file.read(part, names)) {
        const weights = file.generator && (columns.get(file.generator.weight) as FlatColumn);
        tally = joinTallies(tally, {
          events: rows,
          sumOfWeights: weights ? sum(numbersOf(weights)) : 0,
          columns: names.map((name) => summarise(columns.get(name) as Column)),
        });
      }
    }
    return tally;
  } finally {
    file.close();
  }
});
