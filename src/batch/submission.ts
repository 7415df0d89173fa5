import fs from "node:fs";
import path from "node:path";
import type { PointJob } from "../notebook/points.ts";
import { resultsFolder } from "../notebook/store.ts";
import type { NotebookSource } from "../notebook/types.ts";
import { keyOf } from "../runtime/hash.ts";
import type { Accepted, JobStage } from "./scheduler.ts";
import type { SchedulerName } from "./site.ts";

/**
 * One submission is a folder among the notebook's results. It holds work.json, which the jobs read; receipt.json, once
 * the scheduler has accepted them; the errors that jobs reported; and, if the scheduler allows, the script and logs.
 */
export interface SubmittedWork {
  /** The notebook as it was, so that later edits do not reach the jobs. */
  source: NotebookSource;
  threads: number;
  /** The points of each job. */
  jobs: Record<JobStage, PointJob[][]>;
}

export interface Receipt extends Accepted {
  scheduler: SchedulerName;
  /** The folder of the script and logs, by default the submission's own. */
  logs?: string;
}

export interface Submission extends SubmittedWork, Receipt {
  folder: string;
  logs: string;
}

/** Names a point's job by what it computes. */
export const pointKey = ({ cards }: PointJob): string => keyOf(cards);

const farmFolder = (notebookPath: string): string => path.join(resultsFolder(notebookPath), "farm");

export const scanFolder = (notebookPath: string, scan: string): string =>
  path.join(farmFolder(notebookPath), keyOf(scan).slice(0, 8));

export const errorsFile = (stage: JobStage, index: number): string => `${stage}-${index}.errors.json`;

export function readJson<Value>(folder: string, name: string): Value | undefined {
  const file = path.join(folder, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

const entriesOf = (parent: string): string[] =>
  fs.statSync(parent, { throwIfNoEntry: false })?.isDirectory()
    ? fs
        .readdirSync(parent)
        .sort()
        .map((name) => path.join(parent, name))
    : [];

const submissionsIn = (parent: string): Submission[] =>
  entriesOf(parent).flatMap((folder) => {
    const receipt = readJson<Receipt>(folder, "receipt.json");
    const work = receipt && readJson<SubmittedWork>(folder, "work.json");
    return work ? [{ logs: folder, ...work, ...receipt, folder }] : [];
  });

/** A scan's accepted submissions, oldest first. */
export const submissionsOf = (notebookPath: string, scan: string): Submission[] =>
  submissionsIn(scanFolder(notebookPath, scan));

/** Those of every scan, even of one that the notebook no longer has. */
export const allSubmissions = (notebookPath: string): Submission[] =>
  entriesOf(farmFolder(notebookPath)).flatMap(submissionsIn);
