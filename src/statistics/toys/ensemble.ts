import { sum } from "../../numerics/vectors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import { sharedArray } from "../../runtime/shared-array.ts";
import type { Work } from "../../runtime/work.ts";
import type { Layout } from "../profile/layout.ts";
import type { InferenceOptions } from "../results.ts";
import type { Block, Source, ToyJob } from "./toys.task.ts";
import toysTask from "./toys.task.ts";

/** About how many microseconds one fit of one toy takes. It depends on the model alone, as the results must. */
export function fitCost({ parameters, templates, cellCount, constraints }: Layout): number {
  if (parameters.length === 1 && constraints.length === 0) return 0.3 + 0.005 * cellCount;
  const shifts = templates.map(
    ({ template, slots }) => slots.length * (3 + template.modifiers.filter(({ type }) => type === "histosys").length),
  );
  const evaluation = 0.5 + 0.04 * (cellCount + constraints.length) + 0.003 * sum(shifts);
  const size = parameters.length;
  return size === 1 ? 1.5 * evaluation : 6 * evaluation + 0.001 * size * size * (cellCount / 2 + size / 6);
}

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));
const inHundreds = (toys: number): number => 100 * Math.round(toys / 100);

/** The default is 50,000 toys where they are cheap, 10,000 for most profiled models, and 2,000 for the largest. */
export function toyCount(cost: number, { toys, quick }: InferenceOptions): number {
  if (quick) return inHundreds(clamp(1200 / cost, 200, 4000));
  if (toys === undefined) return inHundreds(clamp(50_000 / cost, clamp(2e6 / cost, 2000, 10_000), 50_000));
  requireWithinLimit(toys, "toys", "toys", "Toys are reweighted, so 50,000 already reach any significance.");
  return toys;
}

/** Outcomes are cut into blocks of a fixed size, each with its own random stream. */
export function blocksOf(sources: Pick<Source, "count">[], cost: number): Block[] {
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
const WORTH_THREADS = 200_000;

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
