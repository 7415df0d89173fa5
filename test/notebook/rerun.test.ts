import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { CARD_KINDS } from "../../src/cards/kinds.ts";
import { Memory, memory } from "../../src/notebook/memory.ts";
import { clearResults } from "../../src/notebook/store.ts";
import { makeFolder, makeSource, runSource } from "../support/notebook.ts";
import { measurements, scans, search } from "./edited-notebooks.ts";

/** MLL_RERUN_SEEDS=20 tries 20 other seeds, each with an edit of everything that can be edited. */
const LONG_SEEDS = Number(process.env.MLL_RERUN_SEEDS ?? 0);
const QUICK_EDITS = 10;

const remembered = vi.spyOn(memory, "get");

/** Runs with this memory in place of the thread's own, which a fresh run would otherwise share with the rerun. */
function runWith(own, source) {
  remembered.mockImplementation((key, compute) => own.get(key, compute));
  return runSource(source).finally(() => remembered.mockReset());
}

/** The notebook with these choices, by the name of each, and how many values each has to choose from. */
function written(notebook, choices) {
  const counts = {};
  const pick = (name, ...values) => {
    counts[name] = values.length;
    return values[(choices[name] ?? 0) % values.length];
  };
  return { ...notebook(pick), seed: pick("seed", 0, 1), counts };
}

function save({ cards, files, overrides, seed }, folder, before = {}) {
  for (const name of Object.keys(before)) if (!(name in files)) fs.rmSync(path.join(folder, name));
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    if (before[name] !== contents) fs.writeFileSync(path.join(folder, name), contents);
  }
  return makeSource(cards.map((card) => JSON.stringify(card)).join("\n---\n"), { folder, overrides, seed });
}

/** All that a user is shown, as JSON gives it, but with NaN and the infinities kept apart. */
const shown = ({ outcomes, problems }) =>
  JSON.parse(
    JSON.stringify(
      { problems, cards: Object.fromEntries(outcomes.map(({ name, result, report }) => [name, { result, report }])) },
      (_key, value) => (typeof value === "number" ? String(value) : value),
    ),
  );

async function expectRerunsToBeFresh(notebook, start, edits) {
  const [folder, elsewhere] = [makeFolder(), makeFolder()];
  const choices = { ...start };
  let [own, files] = [new Memory(1e9), {}];
  for (const edit of [undefined, ...edits]) {
    if (edit) choices[edit.name] = (choices[edit.name] ?? 0) + 1 + (edit.by % (edit.count - 1));
    // The editor keeps its memory between runs, and the command line has only the disk.
    if (edit?.restart) own = new Memory(1e9);
    const now = written(notebook, choices);
    const [source, copy] = [save(now, folder, files), save(now, elsewhere, files)];
    files = now.files;
    const rerun = shown(await runWith(own, source));
    expect(rerun.problems, JSON.stringify(choices)).toEqual([]);
    if (!edit) continue;
    clearResults(copy.path);
    expect(rerun, `after an edit of ${edit.name}`).toEqual(shown(await runWith(new Memory(1e9), copy)));
  }
}

const NOTEBOOKS = { search, scans, measurements };

describe("after any edit, a rerun equals a fresh run", () => {
  const seeds = LONG_SEEDS ? Array.from({ length: LONG_SEEDS }, (_, index) => index + 2) : [1];
  test.each(seeds.flatMap((seed) => Object.keys(NOTEBOOKS).map((name) => [name, seed])))(
    "of %s, with seed %i",
    async (name, seed) => {
      const counts = Object.entries(written(NOTEBOOKS[name], {}).counts);
      const start = fc.record(
        Object.fromEntries(counts.map(([name, count]) => [name, fc.oneof(fc.constant(0), fc.nat(count - 1))])),
      );
      const editOf = ([name, count]) =>
        fc.record({ name: fc.constant(name), count: fc.constant(count), by: fc.nat(9), restart: fc.boolean() });
      const length = LONG_SEEDS ? counts.length : QUICK_EDITS;
      const edits = fc
        .shuffledSubarray(counts, { minLength: length, maxLength: length })
        .chain((chosen) => fc.tuple(...chosen.map(editOf)));
      const property = fc.asyncProperty(start, edits, (...drawn) => expectRerunsToBeFresh(NOTEBOOKS[name], ...drawn));
      await fc.assert(property, { seed, numRuns: 1, unbiased: true, endOnFailure: true });
    },
    3_600_000,
  );

  test("of a definition that only a shift reads", () =>
    expectRerunsToBeFresh(
      search,
      {},
      ["signal.jes", "whole.jes", "z.jes"].map((name, index) => ({ name, count: 3, by: 0, restart: index === 1 })),
    ));

  test("that rewords an expression, which then reads a shifted column", () =>
    expectRerunsToBeFresh(search, { "shift.up": 2 }, [{ name: "signal.region", count: 3, by: 0 }]));

  test("of the luminosity, which must not show even in the last digit of a stored model", () =>
    expectRerunsToBeFresh(measurements, { "eft.background": 1 }, [{ name: "overrides", count: 3, by: 0 }]));

  test("of a grid, or of the point at which it is used", () =>
    expectRerunsToBeFresh(scans, { "c.method": 3 }, [
      { name: "scanned parameter", count: 2, by: 0 },
      { name: "c.method", count: 5, by: 0 },
    ]));

  test("of an ensemble", () => expectRerunsToBeFresh(measurements, {}, [{ name: "eft.ensemble", count: 2, by: 0 }]));

  test("of a shared selection, or of a table of processes", () =>
    expectRerunsToBeFresh(
      search,
      {},
      ["loose.define", "loose.cut", "name of a cut", "name of a process", "light.cross_section"].map((name) => ({
        name,
        count: 2,
        by: 0,
      })),
    ));

  test("of a histogram's bins, or of shared theory errors", () =>
    expectRerunsToBeFresh(
      search,
      {},
      ["plot.range", "envelope", "pdf"].map((name) => ({ name, count: 2, by: 0 })),
    ));

  test("with every kind of card among those edited", () => {
    const kinds = Object.values(NOTEBOOKS).flatMap((one) => written(one, {}).cards.map((card) => Object.keys(card)[0]));
    expect(new Set(kinds)).toEqual(new Set(["parameters", ...CARD_KINDS.map(({ kind }) => kind)]));
  });
});
