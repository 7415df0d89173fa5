import { setImmediate as nextTurn } from "node:timers/promises";
import { claim, defineTask } from "../runtime/task.ts";
import type { EventFile } from "./formats/format.ts";
import { type Origin, openOrigin } from "./origin.ts";
import { type Query, type Selected, selectPart } from "./select-part.ts";

export interface SelectionJob {
  query: Query;
  parts: { origin: Origin; part: number }[];
  /** Hands out the parts. */
  next: Int32Array;
}

/** Runs once on each thread and takes parts while there are any, so that a file stays open between its parts. */
export default defineTask<SelectionJob, void, { index: number; selected: Selected }>(
  "select-events",
  async ({ query, parts, next }, _thread, send) => {
    let open: { origin: Origin; file: EventFile } | undefined;
    try {
      for (const index of claim({ next, count: parts.length })) {
        const { origin, part } = parts[index];
        if (open?.origin !== origin) {
          const file = await openOrigin(origin);
          open?.file.close();
          open = { origin, file };
        }
        send({ index, selected: await selectPart(open.file, origin.key, part, query) });
        await nextTurn();
      }
    } finally {
      open?.file.close();
    }
  },
);
