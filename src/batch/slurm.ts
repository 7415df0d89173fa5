import { InputError } from "../runtime/errors.ts";
import { type Accepted, call, type JobStage, type Order, rowsOf, type Scheduler } from "./scheduler.ts";

/** With these, sbatch would not name its job, or would run something else. */
const REFUSED = /^(quiet|Q|test-only|wrap|array|a)$/;

function flag([name, value]: [string, string | number | undefined]): string[] {
  if (value === undefined) return [];
  if (name.length === 1) return [`-${name}${value}`];
  return [value === "" ? `--${name}` : `--${name}=${value}`];
}

/** Jobs can wait only for those of their own cluster, so the points go where the `shared` stage went. */
function sbatch({ jobs, site }: Order, stage: JobStage, shared?: Accepted): string[] {
  const refused = site.extra.find(([name]) => REFUSED.test(name));
  if (refused) throw new InputError(`MLL could not follow jobs with the option "${refused[0]}". Remove it.`);
  const options: [string, string | number | undefined][] = [
    ["job-name", `mll-${stage}`],
    ["partition", site.partition],
    ["time", site.seconds && Math.ceil(site.seconds / 60)],
    ["mem", site.megabytes],
    ["cpus-per-task", site.threads],
    ...site.extra,
    ["clusters", shared?.server],
    ["array", `0-${jobs[stage] - 1}`],
    ["output", `${stage}-%a.log`],
    // If a training fails, the points still start, and each says why it failed.
    ["dependency", shared && `afterany:${shared.ids[0]}`],
  ];
  return ["sbatch", "--parsable", ...options.flatMap(flag), "job.sh", stage];
}

/** sbatch names the cluster whenever one was asked for, by any option or variable. A site may print lines around it. */
function start(order: Order, stage: JobStage, shared?: Accepted): Accepted {
  const output = call(sbatch(order, stage, shared), order.logs);
  const [, id, server] = /^(\d+)(?:;(\S+))?\s*$/m.exec(output) ?? [];
  if (!id) throw new InputError(`sbatch named no job: ${output.trim()}`);
  return { ids: [id], server };
}

const clusterOf = ({ server }: Accepted): string[] => flag(["clusters", server]);

/** Variables such as SQUEUE_PARTITION and SCANCEL_STATE would hide some of the jobs. */
const unfiltered = (command: string[]): string =>
  call(
    command,
    undefined,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^S(QUEUE|CANCEL)_/.test(name))),
  );

export const slurm: Scheduler = {
  program: "sbatch",
  logFolder: (folder) => folder,
  prepare: (order) =>
    order.jobs.shared > 0
      ? [sbatch(order, "shared"), sbatch(order, "points", { ids: ["SHARED_JOB"] })]
      : [sbatch(order, "points")],
  submit(order) {
    if (order.jobs.shared === 0) return start(order, "points");
    const shared = start(order, "shared");
    try {
      return { ...shared, ids: [...shared.ids, ...start(order, "points", shared).ids] };
    } catch (error) {
      slurm.cancel(shared);
      throw error;
    }
  },
  // Asked for a job that it has forgotten, squeue fails, so all of the user's are listed.
  queue: (accepted) =>
    rowsOf(
      unfiltered(["squeue", ...clusterOf(accepted), "--me", "--all", "--array", "--noheader", "--format=%F %K %T"]),
    )
      .filter(([id]) => id === accepted.ids.at(-1))
      .map(([, index, state]) => ({ index: Number(index), running: state !== "PENDING" })),
  cancel(accepted) {
    // The points go first, as the end of the shared stage would release them.
    for (const id of accepted.ids.toReversed()) unfiltered(["scancel", ...clusterOf(accepted), "--quiet", id]);
  },
};
