import type { VariationOutcome } from "../cards/card.ts";
import { defineTask } from "../runtime/task.ts";
import { Threads } from "../runtime/threads.ts";
import { runErrand } from "./errands.ts";
import type { ErrandList } from "./variations.ts";
import { Workspace } from "./workspace.ts";

const workspaces = new WeakMap<ErrandList, Workspace>();

/** One point of a scan, on one thread. */
export default defineTask("errand", (list: ErrandList, index): Promise<VariationOutcome> => {
  const workspace = workspaces.get(list) ?? new Workspace(list.source);
  workspaces.set(list, workspace);
  return runErrand(workspace, list.errands[index], { threads: new Threads(1) });
});
