import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import { Session } from "../../src/notebook/session.ts";

export const root = path.resolve(import.meta.dirname, "../..");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mll-test-"));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

/** A new folder with these files (name → contents), and the examples' `data`. It is removed after the tests. */
export function makeFolder(files = {}) {
  const folder = fs.mkdtempSync(path.join(scratch, "case-"));
  fs.symlinkSync(path.join(root, "examples/data"), path.join(folder, "data"), "junction");
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
  }
  return folder;
}

/** A notebook of one cell. The indentation that all lines share is dropped. */
export function makeSource(cards, { files, folder = makeFolder(files), seed, overrides, trusted } = {}) {
  const indent = /^ *(?=\S)/m.exec(cards)?.[0] ?? "";
  const cells = [cards.replace(new RegExp(`^${indent}`, "gm"), "")];
  const frontMatter = seed === undefined ? "" : `seed: ${seed}`;
  return { path: path.join(folder, "test.mll"), frontMatter, cells, overrides, trusted };
}

/** Runs cards, and gives the summary with the names of those that were computed and not reused. */
export async function runSource(source, { threads = 1, names } = {}) {
  const session = new Session({ threads });
  const computed = [];
  try {
    const summary = await session.run(source, names, (event) => event.type === "started" && computed.push(event.name));
    return {
      ...summary,
      computed,
      results: Object.fromEntries(summary.outcomes.map(({ name, result }) => [name, result])),
    };
  } finally {
    session.close();
  }
}

/**
 * The results of these cards by name, or an error with every problem's message. Options: `files` or `folder`, `seed`,
 * `overrides`, `trusted`, `threads` and `names`.
 */
export async function runCards(cards, options = {}) {
  const { results, problems } = await runSource(makeSource(cards, options), options);
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join("\n"));
  return results;
}
