import path from "node:path";
import { expect, test } from "vitest";
import { Session } from "../../../src/notebook/session.ts";
import { makeFolder, makeSource, runCards } from "../../support/notebook.ts";
import { expectNear, gaussians } from "./gaussians.ts";

const LIMIT = "\n---\nlimit: mu\nlikelihood: l\nmethod: asymptotic";

test("counts with background errors give pyhf's limits", async () => {
  const counts = "{signal: [12, 11], background: [50, 52], background_error: [3, 7], observed: [51, 48]}";
  const { mu } = await runCards(`likelihood: l\ncounts: ${counts}${LIMIT}`);
  expectNear(mu.observed, 1.01157, 0.002);
  expectNear(mu.expected[2], 1.06235, 0.002);
});

test("an exported workspace gives the same limit when it is read back", async () => {
  const systematics = "systematics:\n  lumi: {rate: 2%}\n  scale: {samples: b, shift: {up: {x1: x1 * 1.02}}}";
  const cards = `${gaussians({ events: 20_000 })}likelihood: l\nclassifier: c\nprofile_simulation: true\n${systematics}${LIMIT}`;
  const folder = makeFolder();
  await new Session({ threads: 1 }).writeArtifact(makeSource(cards), "l", "pyhf.json", path.join(folder, "l.json"));
  const [direct, read] = [
    await runCards(cards),
    await runCards(`likelihood: l\nworkspace: l.json${LIMIT}`, { folder }),
  ];
  expectNear(read.mu.expected[2], direct.mu.expected[2], 1e-4);
});

const SEEN = "likelihood: seen\ncounts: {signal: 1, background: 2, observed: 3}\n---\n";
const BLIND = "likelihood: blind\ncounts: {signal: 1, background: 2}\n---\n";

test.each([
  ["", /needs one of classifier, mixture, histogram, counts/],
  ["counts: {signal: [1, 2], background: [3]}", /"background" has 1 bins and "signal" has 2/],
  ["counts: {signal: [1], background: [-3]}", /at least 0/],
  ["counts: {signal: [1], background: [0], background_error: [1]}", /Bin 1 has an error on a background of 0/],
  ["counts: {signal: [0], background: [3]}", /signal has no events/],
  ["counts: {signal: 1, background: 3}\ndensity: kde", /"density" does not go with "counts"/],
  ["counts: {signal: 1, background: 3}\nsystematics: {a: {factor: {up: x}}}", /no events to vary/],
  ["counts: {signal: 1, background: 3}\nsystematics: {mu: {rate: 1%}}", /is the signal strength/],
  ["combine: [seen, blind]", /"seen" has observed data and "blind" has none/],
  ["combine: [blind, blind]", /combined twice/],
  ["workspace: missing.json", /missing\.json/],
])("%s is refused", async (keys, message) => {
  await expect(runCards(`${SEEN}${BLIND}likelihood: l\n${keys}${LIMIT}`)).rejects.toThrow(message);
});

test("a systematic may have any name", async () => {
  const limitWith = async (name) =>
    (await runCards(`likelihood: l\ncounts: {signal: 9, background: 100}\nsystematics:\n  ${name}: {rate: 9%}${LIMIT}`))
      .mu;
  const { paper } = await limitWith("plain");
  for (const name of ["constructor", "toString"]) expect((await limitWith(name)).paper).toBe(paper);
});
