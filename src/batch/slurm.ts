import { call, type Order, rowsOf, type Scheduler, type Stage } from "./scheduler.ts";

function sbatch({ jobs, site }: Order, stage: Stage, after?: string): string[] {
  const options: [string, string | number | undefined][] = [
    ["job-name", `mll-${stage}`],
    ["partition", site.partition],
    ["time", site.seconds && Math.ceil(site.seconds / 60)],
    ["mem", site.megabytes],
    ["cpus-per-task", site.threads],
    ...site.extra,
    ["array", `0-${jobs[stage] - 1}`],
    ["output", `${stage}-%a.log`],
    // If a training fails, the points still start, and each says why it failed.
    ["dependency", after && `afterany:${after}`],
  ];
  const flags = options.flatMap(([name, value]) =>
    value === undefined ? [] : [value === "" ? `--${name}` : `--${name}=${value}`],
  );
  return ["sbatch", "--parsable", ...flags, "job.sh", stage];
}

export const slurm: Scheduler = {
  program: "sbatch",
  prepare: (order) =>
    order.jobs.shared > 0
      ? [sbatch(order, "shared"), sbatch(order, "points", "SHARED_JOB")]
      : [sbatch(order, "points")],
  submit(order) {
    const start = (stage: Stage, after?: string): string =>
      call(sbatch(order, stage, after), order.folder)
        .trim()
        .split(";")[0];
    if (order.jobs.shared === 0) return [start("points")];
    const shared = start("shared");
    try {
      return [shared, start("points", shared)];
    } catch (error) {
      slurm.cancel([shared]);
      throw error;
    }
  },
  // Asked for a job that it has forgotten, squeue fails, so all of the user's are listed.
  queue: (ids) =>
    rowsOf(call(["squeue", "--me", "--all", "--array", "--noheader", "--format=%F %K %T"]))
      .filter(([id]) => id === ids.at(-1))
      .map(([, index, state]) => ({ index: Number(index), running: state !== "PENDING" })),
  // The points go first, as the end of the shared stage would release them.
  cancel: (ids) => ids.toReversed().forEach((id) => void call(["scancel", "--quiet", id])),
};
