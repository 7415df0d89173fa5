import { sum } from "../numerics/vectors.ts";
import { requireWithinLimit } from "../runtime/limits.ts";
import { sharedArray } from "../runtime/shared-array.ts";
import type { Work } from "../runtime/work.ts";
import { offsetsOf } from "./build-columns.ts";
import type { Column, Numbers } from "./columns.ts";
import selectEventsTask, { type SelectionJob } from "./select-events.task.ts";
import type { Origin } from "./select-part.ts";
import { joinIds, joinShared, type Query, type Selected } from "./select-part.ts";
import { addTotals, type Totals } from "./totals.ts";

export interface SelectedEvents {
  values: Numbers[];
  /** For each of the query's columns, consecutive pieces. */
  columns: Column[][];
  ids: Uint32Array;
  /** For each part of each origin, the events that pass. */
  counts: number[][];
  /** For each of the query's totals, those of each origin, unless it has no rows. */
  totals: (Totals | undefined)[][];
}

const keepsEvents = ({ values, ids }: Query): boolean => ids || values.length > 0;

const requireRoom = (events: number): void =>
  requireWithinLimit(events, "events", "events", "Tighten the cut, or read fewer files.");

/** Without a cut, a file's headers may tell how many events there will be, which spares a copy of them all. */
function layOut(origins: Origin[], query: Query): Pick<SelectionJob, "parts" | "targets"> {
  const rows = origins.flatMap((origin) => origin.partRows ?? []);
  const starts = offsetsOf(rows);
  const parts = origins
    .flatMap((origin) => Array.from({ length: origin.parts }, (_, part) => ({ origin, part })))
    .map((one, index) => ({ ...one, start: starts[index] }));
  const isKnown =
    query.cuts.length === 0 && rows.length === parts.length && query.values.every(({ type }) => !type.list);
  if (!(isKnown && keepsEvents(query))) return { parts };
  const count = sum(rows);
  requireRoom(count);
  const values = query.values.map((formula) =>
    formula.kind === "column" && formula.single ? sharedArray(Float32Array, count) : sharedArray(Float64Array, count),
  );
  return { parts, targets: { values, ids: sharedArray(Uint32Array, query.ids ? count : 0) } };
}

/** One pass over some files or a generator, on all threads. The events keep their order. */
export async function selectEvents(
  origins: Origin[],
  query: Query,
  work: Work,
  stage: string,
): Promise<SelectedEvents> {
  const { parts, targets } = layOut(origins, query);
  const next = sharedArray(Int32Array, 1);
  const found: Selected[] = [];
  let [done, kept] = [0, 0];
  const onNote = ({ index, selected }: { index: number; selected: Selected }): void => {
    found[index] = selected;
    kept += selected.count;
    if (keepsEvents(query)) requireRoom(kept);
    work.progress({ stage, fraction: ++done / parts.length });
  };
  work.progress({ stage, fraction: 0 });
  try {
    const threads = Math.min(work.threads.count, parts.length);
    await work.threads.map(selectEventsTask, { query, parts, targets, next }, threads, { onNote });
  } finally {
    Atomics.store(next, 0, parts.length);
  }
  let first = 0;
  const byOrigin = origins.map((origin) => {
    first += origin.parts;
    return found.slice(first - origin.parts, first);
  });
  return {
    values: targets?.values ?? query.values.map((_, index) => joinShared(found.flatMap((one) => one.values[index]))),
    columns: (query.columns ?? []).map((_, index) => found.flatMap((one) => one.columns[index])),
    ids: targets?.ids ?? joinIds(found.flatMap((one) => one.ids)),
    counts: byOrigin.map((own) => own.map((one) => one.count)),
    totals: query.totals.map((_, index) =>
      byOrigin.map((own) =>
        own.flatMap((one) => one.totals[index] ?? []).reduce<Totals | undefined>(addTotals, undefined),
      ),
    ),
  };
}
