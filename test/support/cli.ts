import { spawn } from "node:child_process";
import path from "node:path";
import { root } from "./notebook.ts";

export const cli = path.join(root, "dist/node/cli.js");
export const notebookOf = (cards) => `\`\`\`mll\n${cards.trim()}\n\`\`\`\n`;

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

/** Runs the built command line in a folder. */
export const mll = (cwd, args, env = {}) => start(process.execPath, [cli, ...args], { cwd, env }).done;

/** Polls until the condition gives something. */
export async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
