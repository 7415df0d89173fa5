import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pythonJson } from "../../../src/statistics/pyhf/patch.ts";
import { root, runCards } from "../../support/notebook.ts";

const fixture = (name) => fs.readFileSync(path.join(root, "test/statistics/fixtures/patchset", name), "utf8");
const [background, patchSet, pyhf] = ["background.json", "patchset.json", "pyhf.json"].map(fixture);
const { limits, json } = JSON.parse(pyhf);
const set = JSON.parse(patchSet);

const files = {
  "b.json": background,
  "set.json": patchSet,
  "one.json": JSON.stringify(set.patches[0].patch),
  "next.json": JSON.stringify([{ ...set.patches[4].patch[0], op: "replace" }]),
  "windows.json": `\uFEFF${background.replaceAll("\n", "\r\n")}`,
  "edited.json": background.replace("[48,", "[49,"),
  "astray.json": JSON.stringify([{ op: "replace", path: "/channels/3/name", value: "x" }]),
  "prototype.json": JSON.stringify([{ op: "add", path: "/__proto__/polluted", value: 1 }]),
  "short.json": JSON.stringify([{ op: "replace", path: "/channels/0/samples/0/data", value: "none" }]),
};

const run = (keys, more = "") =>
  runCards(`{likelihood: l, ${keys}}\n---\n{limit: mu, likelihood: l, method: asymptotic}\n${more}`, { files });

function expectAsPyhf({ observed, expected }, name) {
  const wanted = [limits[name].observed, ...limits[name].expected];
  for (const [index, value] of [observed, ...expected].entries()) expect(value / wanted[index]).toBeCloseTo(1, 3);
}

test.each([
  ["workspace: b.json, patch: one.json", "point_300_0"],
  ["workspace: b.json, patch: [one.json, next.json]", "point_450_100"],
  ["workspace: b.json, patchset: set.json, patch: point_600_100", "point_600_100"],
  ["workspace: windows.json, patchset: set.json, patch: {m2: 200, m1: '450'}", "point_450_200"],
])("%s gives pyhf's limits", async (keys, name) => expectAsPyhf((await run(keys)).mu, name));

test.each([
  ["{m1: $m1, m2: $m2}", "m1: 300, m2: 0"],
  ["$patch", "m1: 300, m2: 0, patch: point_300_0"],
])("a scan with patch: %s takes a whole set to its contour", async (choice, parameters) => {
  const scan = `---\nparameters: {${parameters}}\n---\n{scan: plane, of: mu, points: set.json}`;
  const { plane } = await run(`workspace: b.json, patchset: set.json, patch: ${choice}`, scan);
  expect([plane.points.length, ...plane.dimensions.map(({ name }) => name)]).toEqual([9, "m1", "m2"]);
  for (const { parameters: at, results } of plane.points) expectAsPyhf(results.mu, `point_${at.m1}_${at.m2}`);
  // The signal halves with each 100 of m1 + m2 / 2, so μ = 1 on a straight line.
  const edge = 300 - 100 * Math.log2(limits.point_300_0.observed);
  const { x, y } = plane.contours[0].observed;
  const onContour = x.map((m1, index) => m1 + y[index] / 2).filter(Number.isFinite);
  expect(onContour.length).toBeGreaterThan(2);
  for (const value of onContour) expect(value).toBeCloseTo(edge, 0);
});

test.each([
  ["workspace: b.json", /add the signal with "patch" or "patchset"/],
  ["workspace: set.json", /Give it as "patchset"/],
  ["workspace: b.json, patch: set.json", /set\.json is a patch set/],
  ["workspace: b.json, patchset: one.json", /A single patch goes in "patch"/],
  ["workspace: b.json, patch: b.json", /b\.json is not a JSON patch/],
  ["workspace: b.json, patch: {m1: 300}", /Add "patchset: FILE"/],
  ["workspace: b.json, patchset: set.json", /"patch: point_300_0" or "patch: {m1: 300, m2: 0, model: wino}"/],
  ["workspace: b.json, patchset: set.json, patch: pont_600_200", /Did you mean "point_600_200"/],
  ["workspace: b.json, patchset: set.json, patch: {m1: 300}", /3 patches at m1 = 300/],
  ["workspace: b.json, patchset: set.json, patch: {m1: 301, m2: 0}", /no patch at m1 = 301, m2 = 0/],
  ["workspace: b.json, patchset: set.json, patch: {mass: 300}", /no label "mass"/],
  ["workspace: edited.json, patchset: set.json, patch: point_300_0", /made for another workspace than edited\.json/],
  ["workspace: b.json, patch: astray.json", /Step 1 of astray\.json \(replace \/channels\/3\/name\) does not fit/],
  ["workspace: b.json, patch: prototype.json", /Step 1 of prototype\.json/],
  ["workspace: b.json, patch: short.json", /With its patch.*samples\["top"\]\.data/],
])("%s is refused with its cause", (keys, message) => expect(run(keys)).rejects.toThrow(message));

test("a scan of a set names the parameters that the notebook lacks", () =>
  expect(
    run("workspace: b.json, patchset: set.json, patch: point_300_0", "---\n{scan: s, of: mu, points: set.json}"),
  ).rejects.toThrow('Add "parameters: {m1: 300, m2: 0}"'));

test("the text that is hashed is Python's, and depends on no spacing", () => {
  expect(pythonJson(json.written)).toBe(json.dumped);
  fc.assert(
    fc.property(fc.json(), (text) => {
      const value = JSON.parse(text);
      expect(JSON.parse(pythonJson(text))).toEqual(value);
      expect(pythonJson(JSON.stringify(value, null, 2))).toBe(pythonJson(JSON.stringify(value)));
    }),
    { seed: 1 },
  );
});
