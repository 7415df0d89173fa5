import type { VariationOutcome } from "../cards/card.ts";
import { defineTask, oncePerJob } from "../runtime/task.ts";
import { Threads } from "../runtime/threads.ts";
import { runErrand } from "./errands.ts";
import type { ErrandList } from "./variations.ts";
import { Workspace } from "./workspace.ts";

const workspaceOf = oncePerJob(({ source }: ErrandList) => new Workspace(source));

/** One point of a scan, on one thread. */
export default defineTask(
  "errand",
  (list: ErrandList, index): Promise<VariationOutcome> =>
    runErrand(workspaceOf(list), list.errands[index], { threads: new Threads(1) }),
);
