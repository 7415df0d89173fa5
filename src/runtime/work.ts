import type { Threads } from "./threads.ts";

export interface Progress {
  /** What is being done, such as "Training trees". */
  stage: string;
  /** How much of the stage is done, from 0 to 1, where that is known. */
  fraction?: number;
}

/** What a long calculation is given. It is never asked to stop: Stop ends the process. */
export interface Work {
  seed: number;
  threads: Threads;
  /** The notebook's folder, if code such as tfjs-node may be loaded from it. */
  trustedFolder?: string;
  /** Cheap and throttled, so call it as often as is convenient. */
  progress(progress: Progress): void;
}
