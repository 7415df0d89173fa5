import { defineReducer } from "../../events/reducer.ts";
import { Threads } from "../../runtime/threads.ts";
import { memoryCache, type Work } from "../../runtime/work.ts";
import { type CrossFitted, scoreEvents } from "../crossfit.ts";

/** Writes each event's logit into the attached array. The blocks are spread over the threads, so each is scored on one. */
export default defineReducer<{ fitted: CrossFitted } & Pick<Work, "seed" | "trustedFolder">, null>("stream-scores", {
  start: () => null,
  async add(_, block, { fitted, ...given }) {
    const work = { ...given, threads: new Threads(1), cache: memoryCache(), progress() {} };
    block.attached[0].set(await scoreEvents(fitted, block, work));
  },
  merge: () => null,
});
