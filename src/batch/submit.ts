import fs from "node:fs";
import path from "node:path";
import { type PointJob, pointJobFor, sharedTrainings } from "../notebook/points.ts";
import { makeResultsFolder } from "../notebook/store.ts";
import type { NotebookSource } from "../notebook/types.ts";
import { assetPath } from "../runtime/assets.ts";
import { InputError } from "../runtime/errors.ts";
import { writeWhole } from "../runtime/write-file.ts";
import { isUnderWay, surveyScan } from "./progress.ts";
import { installedSchedulers, SCHEDULERS, type SchedulerName, type SiteRequest, siteOptionsOf } from "./site.ts";
import { type Receipt, type SubmittedWork, scanFolder } from "./submission.ts";

/** Slurm's default limit on an array. A longer scan gets several points a job. */
const MOST_JOBS = 1000;

export interface SubmitRequest extends SiteRequest {
  /** By default, the one that is installed. */
  scheduler?: SchedulerName;
  pointsPerJob?: number;
  /** The Node.js program on the farm's machines. By default, the one that is running. */
  node?: string;
  /** Writes the files and submits nothing. */
  dryRun?: boolean;
}

export interface Submitted {
  points: number;
  trainings: number;
  /** Where the jobs' files and logs are, and the commands that submit them from there. Absent if nothing was missing. */
  folder?: string;
  commands: string[];
  ids: string[];
}

const shellWord = (word: string): string =>
  /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** HTCondor passes the index as an argument, and Slurm in the environment. VS Code's own program can act as Node.js. */
function jobScript(node: string, folder: string): string {
  const command = [node, assetPath("node/farm-job.js"), folder].map(shellWord).join(" ");
  return `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${command} "$1" "\${2:-$SLURM_ARRAY_TASK_ID}"\n`;
}

function intoJobs(pointJobs: PointJob[], wanted = 1): PointJob[][] {
  const size = Math.max(wanted, Math.ceil(pointJobs.length / MOST_JOBS));
  return Array.from({ length: Math.ceil(pointJobs.length / size) }, (_, job) =>
    pointJobs.slice(job * size, (job + 1) * size),
  );
}

function schedulerFor({ scheduler }: SubmitRequest): SchedulerName {
  const [only, other] = scheduler ? [scheduler] : installedSchedulers();
  if (other) throw new InputError("Both Slurm and HTCondor are installed. Choose one with --scheduler.");
  if (!only)
    throw new InputError("Neither sbatch nor condor_submit is on the PATH. Submit from the farm's login node.");
  return only;
}

/** Submits the points of a scan that are neither stored nor under way, so a second call submits only what failed. */
export async function submitScan(source: NotebookSource, name: string, request: SubmitRequest): Promise<Submitted> {
  const site = siteOptionsOf(request);
  const scheduler = schedulerFor(request);
  const { notebook, card, points } = await surveyScan(source, name);
  const missing = card.points.flatMap((point, index) =>
    "error" in point || points[index].state === "done" || isUnderWay(points[index]) ? [] : [point],
  );
  const trainings = sharedTrainings(notebook, missing);
  const counts = { points: missing.length, trainings: trainings.length };
  if (missing.length === 0) return { ...counts, commands: [], ids: [] };

  const shared = intoJobs(trainings.map((training) => pointJobFor([training], training.setting.overrides)));
  const jobs = {
    shared,
    points: intoJobs(
      missing.map(({ cards, overrides }) => pointJobFor(cards, overrides)),
      request.pointsPerJob,
    ),
  };
  const folder = path.join(scanFolder(source.path, name), new Date().toISOString().replace(/\D/g, ""));
  const write = (file: string, text: string, mode?: number): Promise<void> =>
    writeWhole(path.resolve(folder, file), (draft) => {
      makeResultsFolder(source.path);
      fs.writeFileSync(draft, text, { mode });
    });
  await write("work.json", JSON.stringify({ source, threads: site.threads, jobs } satisfies SubmittedWork));
  const logs = SCHEDULERS[scheduler].logFolder(folder);
  await write(path.join(logs, "job.sh"), jobScript(request.node ?? process.execPath, folder), 0o755);

  const order = { logs, site, jobs: { shared: jobs.shared.length, points: jobs.points.length } };
  const commands = SCHEDULERS[scheduler].prepare(order).map((command) => command.map(shellWord).join(" "));
  if (request.dryRun) return { ...counts, folder: logs, commands, ids: [] };
  const accepted = SCHEDULERS[scheduler].submit(order);
  await write(
    "receipt.json",
    JSON.stringify({ scheduler, ...accepted, logs: logs === folder ? undefined : logs } satisfies Receipt),
  );
  return { ...counts, folder: logs, commands, ids: accepted.ids };
}
