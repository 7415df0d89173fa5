import { collectGarbage } from "../runtime/shared-array.ts";
import { defineTask } from "../runtime/task.ts";
import type { Threads } from "../runtime/threads.ts";

const reclaimTask = defineTask<undefined, void>("reclaim", collectGarbage);
export default reclaimTask;

/**
 * Frees the shared arrays that are no longer used. One lives until every thread that saw it has collected its
 * garbage, so an idle thread would keep them for good.
 */
export async function reclaimSharedArrays(threads: Threads): Promise<void> {
  await threads.team(reclaimTask, undefined, threads.count);
  collectGarbage();
}
