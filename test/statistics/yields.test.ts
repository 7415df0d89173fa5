import fs from "node:fs";
import { expect, test } from "vitest";
import { likelihoodCard } from "../../src/cards/likelihood/card.ts";
import { diagnose } from "../../src/statistics/diagnostics.ts";
import { yieldsBeforeFit } from "../../src/statistics/yields.ts";
import { runCards } from "../support/notebook.ts";

const { workspace, yields } = JSON.parse(fs.readFileSync(new URL("fixtures/yields.json", import.meta.url), "utf8"));
const files = { "w.json": JSON.stringify(workspace) };
const result = (await runCards("{likelihood: l, workspace: w.json}", { files })).l;

test.each(Object.keys(yields))("the yields %s are pyhf's", (stage) => {
  for (const { name, background, signal, total, total_background } of result.yields[stage]) {
    const rows = { ...background, ...signal, total, total_background };
    for (const [process, [value, error]] of Object.entries(yields[stage][name])) {
      expect(Math.abs(rows[process].value - value)).toBeLessThanOrEqual(1e-3 * value);
      // The bins' factors follow the parameters only to first order, so errors may differ in the third digit.
      expect(Math.abs(rows[process].error - error)).toBeLessThanOrEqual(0.01 * error);
    }
  }
});

test("the tables have a column for each region, and a row for each process", () => {
  const tables = likelihoodCard.report(result).tables.filter(({ title }) => title.startsWith("Yields"));
  expect(tables.map(({ columns }) => columns)).toEqual(Array(3).fill(["Process", "control", "search"]));
  expect(tables.map(({ rows }) => rows.map(([name]) => name).slice(3))).toEqual([
    ["Total background", "signal", "Data"],
    ["Total background", "Data"],
    ["Total background", "signal", "Total", "Data"],
  ]);
  expect(tables[0].rows.at(-1)).toEqual(["Data", "1871", "260"]);
});

test("templates with covariances share one bin's fit as Gaussians do", () => {
  const template = (name, events, modifiers = []) => ({ name, yields: [events], modifiers });
  const covariances = [
    { first: 1, second: 1, values: [900] },
    { first: 1, second: 2, values: [-200] },
    { first: 2, second: 2, values: [400] },
  ];
  const signal = template("s", 0, [{ name: "mu", type: "normfactor" }]);
  const channels = [
    { name: "one", templates: [signal, template("a", 600), template("b", 300)], covariances, observed: [900] },
    { name: "two", templates: [{ ...signal, yields: [10] }, template("a", 5)], observed: [15] },
  ];
  const model = { pois: ["mu"], channels };
  const [before] = yieldsBeforeFit(model);
  expect([before.background.a.error, before.total.error]).toEqual([expect.closeTo(30, 6), expect.closeTo(30, 6)]);
  // The count measures the total with a variance of 900, as much as the simulation does.
  const [after] = diagnose(model).yields;
  expect(after.total.error).toBeCloseTo(Math.sqrt(450), 4);
  expect(after.background.a.error).toBeCloseTo(Math.sqrt(900 - 700 ** 2 / 1800), 4);
});
