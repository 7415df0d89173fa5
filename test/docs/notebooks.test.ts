import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { toHepData } from "../../src/figures/hepdata.ts";
import { toHtml } from "../../src/figures/html.ts";
import { parseNotebook, sourceOf } from "../../src/notebook/text.ts";
import { readHepData } from "../support/hepdata.ts";
import { makeFolder, root, runSource } from "../support/notebook.ts";

const notebooks = globSync(["examples/*.mll", "README.md", "docs/**/*.md"], { cwd: root })
  .map((file) => ({ file, cells: parseNotebook(fs.readFileSync(path.join(root, file), "utf8")).cells }))
  .filter(({ cells }) => cells.some(({ kind }) => kind === "code"));

test.each(notebooks)("$file runs, draws its figures and exports", { timeout: 1_200_000 }, async ({ cells }) => {
  const { outcomes, problems } = await runSource(sourceOf(path.join(makeFolder(), "test.mll"), cells), { threads: 2 });
  expect(problems.map(({ message }) => message)).toEqual([]);
  expect(outcomes.flatMap(({ result }) => result.points ?? []).flatMap(({ error }) => error ?? [])).toEqual([]);
  const page = await toHtml("Test", cells, outcomes);
  expect(page.split("<figure>").length - 1).toBe(outcomes.flatMap(({ report }) => report.plots).length);
  expect(page).not.toMatch(/\bundefined\b|[ ,"(]NaN[,")]/);
  expect(readHepData(toHepData("Test", outcomes)).length).toBeGreaterThan(0);
});
