import { setImmediate as nextTurn } from "node:timers/promises";
import { claim, defineTask } from "../runtime/task.ts";
import type { Numbers } from "./columns.ts";
import type { EventFile } from "./formats/format.ts";
import { joinInto } from "./rows.ts";
import { joinIds, joinShared, type Origin, openOrigin, type Query, type Selected, selectPart } from "./select-part.ts";

export interface SelectionJob {
  query: Query;
  /** `start` is the place of the part's first event in `targets`. */
  parts: { origin: Origin; part: number; start: number }[];
  /** The final arrays, where it is known beforehand how long they are. */
  targets?: { values: Numbers[]; ids: Uint32Array };
  /** Hands out the parts. */
  next: Int32Array;
}

/** Moves a part's events to where the calling thread can reach them: the final arrays, or else arrays of their own. */
function share(selected: Selected, start: number, targets: SelectionJob["targets"]): Selected {
  const { values, ids } = selected;
  if (!targets) return { ...selected, values: values.map((pieces) => [joinShared(pieces)]), ids: [joinIds(ids)] };
  for (const [index, pieces] of values.entries()) joinInto(targets.values[index].subarray(start), pieces);
  joinInto(targets.ids.subarray(start), ids);
  return { ...selected, values: [], ids: [] };
}

/** Runs once on each thread and takes parts while there are any, so that a file stays open between its parts. */
export default defineTask<SelectionJob, void, { index: number; selected: Selected }>(
  "select-events",
  async ({ query, parts, targets, next }, _thread, send) => {
    let open: { origin: Origin; file: EventFile } | undefined;
    try {
      for (const index of claim({ next, count: parts.length })) {
        const { origin, part, start } = parts[index];
        if (open?.origin !== origin) {
          const file = await openOrigin(origin);
          open?.file.close();
          open = { origin, file };
        }
        send({ index, selected: share(await selectPart(open.file, origin.key, part, query), start, targets) });
        await nextTurn();
      }
    } finally {
      open?.file.close();
    }
  },
);
