import type { PointOutcome } from "../cards/card.ts";
import { defineTask, oncePerJob } from "../runtime/task.ts";
import { Threads } from "../runtime/threads.ts";
import type { RunSetup } from "./execution.ts";
import { isReady } from "./planned.ts";
import { Planner } from "./planner.ts";
import { computeAll, type PointJob, type PointJobs } from "./points.ts";
import { NotebookState } from "./state.ts";

/** Plans a point's cards again where it is to run, and computes them only if they come out as they were ordered. */
export async function runPointJob(notebook: NotebookState, pointJob: PointJob, setup: RunSetup): Promise<PointOutcome> {
  const planned = await new Planner(notebook, pointJob.overrides).plan(pointJob.cards.map(({ name }) => name));
  const cards = planned.filter(isReady).filter((card, index) => card.resultKey === pointJob.cards[index].resultKey);
  if (cards.length === pointJob.cards.length) return computeAll(notebook, cards, setup);
  return { error: "A data file, or the version of MLL, has changed since this point was planned. Run it again." };
}

const stateFor = oncePerJob(({ source }: PointJobs) => new NotebookState(source));

/** One point of a scan, on one thread. */
export default defineTask(
  "point",
  (list: PointJobs, index): Promise<PointOutcome> =>
    runPointJob(stateFor(list), list.pointJobs[index], { threads: new Threads(1) }),
);
