import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError } from "../runtime/errors.ts";
import { inOrderOfIndex } from "../runtime/task.ts";
import type { Threads } from "../runtime/threads.ts";
import type { Work } from "../runtime/work.ts";
import reduceEventsTask, { type PartSums, type Reduction } from "./reduce-events.task.ts";
import { reducerNamed } from "./reducer.ts";
import { overParts } from "./select-events.ts";
import { type Origin, partListOf } from "./select-part.ts";

export type Reduced = PartSums[number];

interface Request {
  reduction: Reduction;
  work: Work;
  stage: string;
  resolve(reduced: Reduced): void;
  reject(error: unknown): void;
}

async function pass(origins: Origin[], requests: Request[]): Promise<Reduced[]> {
  const reductions = requests.map(({ reduction }) => reduction);
  const reducers = await Promise.all(reductions.map(({ reducer }) => reducerNamed(reducer)));
  const totals = reducers.map((reducer, at): Reduced => ({ sums: reducer.start(reductions[at].input), count: 0 }));
  const job = { ...partListOf(origins), reductions };
  const report = (merged: number): void => {
    for (const { work, stage } of requests) work.progress({ stage, fraction: merged / job.parts.length });
  };
  const merge = inOrderOfIndex((found: PartSums, index) => {
    for (const [at, { sums, count }] of found.entries()) {
      totals[at] = { sums: reducers[at].merge(totals[at].sums, sums), count: totals[at].count + count };
    }
    report(index + 1);
  });
  report(0);
  await overParts(reduceEventsTask, job, requests[0].work.threads, ({ index, found }) => merge(found, index));
  return totals;
}

/** A fault belongs to one request, so after one they are served in halves until it is found. */
async function serve(origins: Origin[], requests: Request[]): Promise<void> {
  try {
    for (const [at, reduced] of (await pass(origins, requests)).entries()) requests[at].resolve(reduced);
  } catch (error) {
    if (requests.length === 1 || !(error instanceof InputError)) {
      for (const { reject } of requests) reject(error);
      return;
    }
    const half = Math.ceil(requests.length / 2);
    await serve(origins, requests.slice(0, half));
    await serve(origins, requests.slice(half));
  }
}

/** Each reduction holds a block of its events on each thread. */
const MOST_IN_ONE_PASS = 64;

const QUEUES = new WeakMap<Threads, Map<Origin[], Request[]>>();

/** Reduces the events of some files or a generator. Those who ask while the files are being read share the next pass. */
export function reduceEvents(origins: Origin[], reduction: Reduction, work: Work, stage: string): Promise<Reduced> {
  const queues = QUEUES.get(work.threads) ?? new Map<Origin[], Request[]>();
  QUEUES.set(work.threads, queues);
  const serveAll = async (queue: Request[]): Promise<void> => {
    for (await nextTurn(); queue.length > 0; await nextTurn()) await serve(origins, queue.splice(0, MOST_IN_ONE_PASS));
    queues.delete(origins);
  };
  return new Promise((resolve, reject) => {
    const queue = queues.get(origins) ?? [];
    queue.push({ reduction, work, stage, resolve, reject });
    if (queues.has(origins)) return;
    queues.set(origins, queue);
    void serveAll(queue);
  });
}
