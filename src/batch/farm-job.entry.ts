// One element of a job array: node farm-job.js FOLDER STAGE INDEX.
import fs from "node:fs";
import path from "node:path";
import { runPointJob } from "../notebook/point.task.ts";
import { NotebookState } from "../notebook/state.ts";
import { ALLOWANCE } from "../runtime/address-space.ts";
import { runWithNodeFlags } from "../runtime/relaunch.ts";
import { Threads } from "../runtime/threads.ts";
import { writeWhole } from "../runtime/write-file.ts";
import type { JobStage } from "./scheduler.ts";
import { errorsFile, pointKey, readJson, type SubmittedWork } from "./submission.ts";

async function runJob(folder: string, stage: JobStage, index: string): Promise<void> {
  const work = readJson<SubmittedWork>(folder, "work.json");
  if (!work) throw new Error(`${folder} is gone, or this machine does not share its file system.`);

  const notebook = new NotebookState(work.source);
  const threads = new Threads(Math.min(work.threads, ALLOWANCE.threads));
  const errors: Record<string, string> = {};
  for (const pointJob of work.jobs[stage][Number(index)]) {
    notebook.store.trouble = undefined;
    const outcome = await runPointJob(notebook, pointJob, { threads });
    const error = "error" in outcome ? outcome.error : notebook.store.trouble;
    console.log(`${JSON.stringify(pointJob.overrides)}: ${error ?? "done"}`);
    if (error === undefined) continue;
    errors[pointKey(pointJob)] = error;
    process.exitCode = 1;
    await writeWhole(path.join(folder, errorsFile(stage, Number(index))), (draft) =>
      fs.writeFileSync(draft, JSON.stringify(errors)),
    );
  }
}

void runWithNodeFlags(() => runJob(...(process.argv.slice(2) as [string, JobStage, string])));
