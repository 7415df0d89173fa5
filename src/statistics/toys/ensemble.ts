import { clamp, sum } from "../../numerics/vectors.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import type { Work } from "../../runtime/work.ts";
import type { Block, ToyJob, ToySource } from "./toys.task.ts";
import toysTask from "./toys.task.ts";

/** Outcomes are cut into blocks of a fixed size, each with its own random stream. */
export function blocksOf(sources: Pick<ToySource, "count">[], cost: number): Block[] {
  const most = Math.round(clamp(5000 / cost, 50, 2500));
  const blocks: Block[] = [];
  let first = 0;
  sources.forEach(({ count: total }, source) => {
    for (let done = 0; done < total; done += most) {
      blocks.push({ source, first: first + done, count: Math.min(most, total - done) });
    }
    first += total;
  });
  return blocks;
}

/** Starting the workers takes about this many microseconds. */
export const WORTH_THREADS = 200_000;

type Outputs = "logTruthWeights" | "logTestedWeights" | "statistics";

/** Fits every outcome of a job, on all threads if it is large enough. */
export async function runEnsemble(
  spec: Omit<ToyJob, Outputs>,
  cost: number,
  work: Work,
): Promise<Pick<ToyJob, Outputs>> {
  const { blocks, mus } = spec;
  const outcomes = sum(blocks.map(({ count }) => count));
  const column = (): Float64Array => sharedArray(Float64Array, outcomes);
  const job = { ...spec, logTruthWeights: column(), logTestedWeights: mus.map(column), statistics: mus.map(column) };
  let done = 0;
  const onResult = (): void => work.progress({ stage: "Fitting toys", fraction: ++done / blocks.length });
  if (outcomes * (mus.length + 3) * cost > WORTH_THREADS) {
    await work.threads.map(toysTask, job, blocks.length, { onResult });
  } else {
    for (const index of blocks.keys()) await toysTask.run(job, index, () => {});
  }
  return job;
}
