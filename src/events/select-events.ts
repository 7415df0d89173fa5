import { requireWithinLimit } from "../runtime/limits.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import type { Work } from "../runtime/work.ts";
import type { Numbers } from "./columns.ts";
import type { Origin } from "./origin.ts";
import selectEventsTask from "./select-events.task.ts";
import { joinIds, joinShared, type Query, type Selected } from "./select-part.ts";
import { addTotals, type Totals } from "./totals.ts";

export interface Selection {
  values: Numbers[];
  ids: Uint32Array;
  /** For each origin, the events that pass. */
  counts: number[];
  /** For each origin, unless it has no rows. */
  totals: (Totals | undefined)[];
}

/** One pass over some files or a generator, on all threads. The events keep their order. */
export async function selectEvents(origins: Origin[], query: Query, work: Work, stage: string): Promise<Selection> {
  const parts = origins.flatMap((origin) => Array.from({ length: origin.parts }, (_, part) => ({ origin, part })));
  const next = sharedArray(Int32Array, 1);
  const found: Selected[] = [];
  let [done, kept] = [0, 0];
  const onNote = ({ index, selected }: { index: number; selected: Selected }): void => {
    found[index] = selected;
    kept += selected.ids.length;
    requireWithinLimit(kept, "events", "events", "Tighten the cut, or read fewer files.");
    work.progress({ stage, fraction: ++done / parts.length });
  };
  work.progress({ stage, fraction: 0 });
  try {
    const threads = Math.min(work.threads.count, parts.length);
    await work.threads.map(selectEventsTask, { query, parts, next }, threads, { onNote });
  } finally {
    Atomics.store(next, 0, parts.length);
  }
  let first = 0;
  const byOrigin = origins.map((origin) => {
    first += origin.parts;
    return found.slice(first - origin.parts, first);
  });
  return {
    values: query.values.map((_, index) => joinShared(found.map((one) => one.values[index]))),
    ids: joinIds(found.map((one) => one.ids)),
    counts: byOrigin.map((own) => own.reduce((sum, one) => sum + one.count, 0)),
    totals: byOrigin.map((own) =>
      own.flatMap((one) => one.totals ?? []).reduce<Totals | undefined>(addTotals, undefined),
    ),
  };
}
