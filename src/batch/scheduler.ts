import { spawnSync } from "node:child_process";
import { InputError } from "../runtime/errors.ts";

/** `shared` computes the trainings that several points need, and `points` starts when it has ended. */
export type JobStage = "shared" | "points";

export interface SiteOptions {
  partition?: string;
  /** For each job, in seconds. */
  seconds?: number;
  /** For each job. */
  megabytes?: number;
  threads: number;
  /** Further options of the scheduler, by their own names. A flag has the value "". */
  extra: [string, string][];
}

/** Job arrays whose element i of a stage runs `job.sh STAGE i` in the folder `logs`, and logs to STAGE-i.log there. */
export interface Order {
  logs: string;
  jobs: Record<JobStage, number>;
  site: SiteOptions;
}

/** The jobs that a scheduler has accepted. */
export interface Accepted {
  ids: string[];
  /** The Slurm cluster or HTCondor schedd that holds them, if it is known. Only there do the ids mean these jobs. */
  server?: string;
}

export interface QueuedJob {
  index: number;
  running: boolean;
}

export interface Scheduler {
  /** The program whose presence shows that this scheduler is installed. */
  program: string;
  /** Where the script and logs of the submission in this folder may lie. */
  logFolder(folder: string): string;
  /** Writes what the scheduler needs, and gives the commands that would submit it. */
  prepare(order: Order): string[][];
  submit(order: Order): Accepted;
  /** The jobs of the `points` stage that have not ended. */
  queue(accepted: Accepted, order: Omit<Order, "site">): QueuedJob[];
  cancel(accepted: Accepted): void;
}

/** Runs one of a scheduler's programs, with no shell between, and gives its output. */
export function call([program, ...args]: string[], cwd?: string, env?: NodeJS.ProcessEnv): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (error)
    throw new InputError(`${program} could not be started (${error.message}). Run this on the farm's login node.`);
  if (status !== 0) throw new InputError(`${program} refused: ${(stderr || stdout).trim()}`);
  return stdout;
}

export const rowsOf = (output: string): string[][] =>
  output
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => line.trim().split(/\s+/));
