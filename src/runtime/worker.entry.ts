import { parentPort } from "node:worker_threads";
import { InputError } from "./errors.ts";
import { claim, type Job, loadTask, type WorkerMessage } from "./task.ts";

const post = (message: WorkerMessage): void => parentPort?.postMessage(message);

async function serve(job: Job): Promise<void> {
  let index = -1;
  try {
    const task = await loadTask<unknown, unknown, unknown>(job.task);
    for (index of claim(job)) {
      const output = await task.run(job.input, index, (note) => post({ kind: "note", job: job.id, index, note }));
      post({ kind: "result", job: job.id, index, output });
    }
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    const details = error instanceof InputError ? error.details : undefined;
    post({
      kind: "failure",
      job: job.id,
      index,
      name: error.name,
      message: error.message,
      stack: error.stack,
      details,
    });
  }
}

let queue = Promise.resolve();
parentPort?.on("message", (job: Job) => {
  queue = queue.then(() => serve(job));
});
