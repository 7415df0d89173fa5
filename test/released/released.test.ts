// Each numbered folder holds files as a release wrote them. They are never made again.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { parseNotebook, sourceOf } from "../../src/notebook/text.ts";
import { makeFolder, runSource } from "../support/notebook.ts";

function open(version, name) {
  const folder = makeFolder();
  fs.cpSync(path.join(import.meta.dirname, version), folder, { recursive: true });
  const file = path.join(folder, name);
  return { folder, source: sourceOf(file, parseNotebook(fs.readFileSync(file, "utf8")).cells) };
}

test("saved classifiers of format 1 score their events as they did, in the same folds", async () => {
  const { folder, source } = open("1", "models.mll");
  const { results, problems } = await runSource(source);
  expect(problems).toEqual([]);
  const aucs = Object.entries(JSON.parse(fs.readFileSync(path.join(folder, "aucs.json"), "utf8")));
  expect(aucs).toHaveLength(5);
  // Rounding may swap a few of the 200 million pairs of events. Other folds would move an AUC by about 0.001.
  for (const [name, auc] of aucs) expect(results[name].auc, name).toBeCloseTo(auc, 6);
});

test("results that an earlier release stored are shown as stale, and are computed again", async () => {
  const { folder, source } = open("1", "counting.mll");
  fs.renameSync(path.join(folder, "counting-results"), `${source.path}.results`);
  const { cards } = await new Session({ threads: 1 }).status(source);
  const limit = cards.find(({ name }) => name === "mu");
  expect(limit).toMatchObject({ state: "stale", reason: "MLL was updated" });
  expect(limit.outcome.report.plots.length).toBeGreaterThan(0);
  const { results, computed } = await runSource(source);
  expect(computed).toEqual(["l", "mu"]);
  expect(results.mu.expected[2]).toBeCloseTo(limit.outcome.result.expected[2], 3);
});
