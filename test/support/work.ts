import { Threads } from "../../src/runtime/threads.ts";
import { memoryCache } from "../../src/runtime/work.ts";

/** What engine functions take. Worker threads load their tasks from the build. */
export const makeWork = ({ seed = 1, threads = 1 } = {}) => ({
  seed,
  threads: new Threads(threads),
  cache: memoryCache(),
  progress() {},
});
