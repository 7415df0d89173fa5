import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { defineTask } from "../runtime/task.ts";
import type { Threads } from "../runtime/threads.ts";

function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}

const reclaimTask = defineTask<undefined, void>("reclaim", collectGarbage);
export default reclaimTask;

/**
 * Frees the shared arrays that are no longer used. One lives until every thread that saw it has collected its
 * garbage, and V8 does not count them when it decides to, so an idle thread would keep them for good.
 */
export async function reclaimSharedArrays(threads: Threads): Promise<void> {
  await threads.team(reclaimTask, undefined, threads.count);
  collectGarbage();
}
