import { spawn } from "node:child_process";

/** Starts a program. `done` gives its exit status and output, and `results` if that was the JSON of a run. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const done = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (status) => {
      const results = status === 0 && args.includes("--json") ? JSON.parse(output.stdout).results : undefined;
      resolve({ status, ...output, results });
    });
  });
  return { child, done };
}
