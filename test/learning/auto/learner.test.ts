import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root, runCards } from "../../support/notebook.ts";
import { gaussianClasses, learn, makeClass } from "../network/problems.ts";

test("a smooth ratio goes to the network, which is then trained as if it had been asked for", async () => {
  const problem = gaussianClasses(5000, new Array(8).fill(0.3));
  const { fitted, logits } = await learn(problem, { method: "auto" }, { threads: 2 });
  expect(fitted.description.method).toBe("network");
  expect(fitted.description.summary).toMatch(/chosen over trees by a trial loss of 0\.\d+ against 0\.\d+/);
  expect(logits).toEqual((await learn(problem, { method: "network" })).logits);
});

test("narrow steps go to the trees, with or without early stopping", async () => {
  const comb = (parity) => (random) => {
    const tooth = 2 * Math.floor(20 * random.uniform()) + (random.uniform() < 0.9 ? parity : 1 - parity);
    return [tooth, random.normal()];
  };
  const problem = { signal: makeClass("odd", 3000, comb(1)), background: makeClass("even", 3000, comb(0)) };
  for (const earlyStopping of [undefined, false]) {
    const { fitted } = await learn(problem, { method: "auto", earlyStopping });
    expect(fitted.description.method).toBe("trees");
  }
});

test("a handful of events go to the network without a trial", async () => {
  const { fitted, logits } = await learn(gaussianClasses(20, [0.5]), { method: "auto" });
  expect(fitted.description.summary).toMatch(/^a network .* too few for a trial$/);
  expect(logits[0].every(Number.isFinite)).toBe(true);
});

test("from six raw features it sets the limit on a Z' that the pair mass gives trees", async () => {
  const rows = fs.readFileSync(path.join(root, "examples/data/zprime/samples.csv"), "utf8").trim().split("\n");
  const samples = rows.map((row) => row.split(",")).filter(([file]) => /drellyan|zprime_3500/.test(file));
  const names = samples.map(([file]) => path.parse(file).name);
  const { mu } = await runCards(
    [
      "parameters: {luminosity: 3000 /fb}",
      ...samples.map((row, at) => `sample: ${names[at]}\nfile: data/zprime/${row[0]}\ncross_section: ${row[9]} fb`),
      `classifier: c\nsignal: ${names[0]}\nbackground: [${names.slice(1)}]\nfeatures: [pt1, eta1, phi1, pt2, eta2, phi2]`,
      "likelihood: l\nclassifier: c",
      "limit: mu\nlikelihood: l",
    ].join("\n---\n"),
    { threads: 2 },
  );
  // XGBoost gives 0.00807 from these features, and 0.00575 with the mass as well.
  expect(Math.abs(mu.expected[2] / 0.00575 - 1)).toBeLessThan(0.15);
});

test("a trial loss that negative weights take below zero is given as a difference", async () => {
  // The classes lie far apart, but for a few background events of negative weight among the signal.
  const at = (mean) => (random) => [mean(random) + random.normal(), random.normal()];
  const stray = (random) => (random.uniform() < 0.03 ? 10 : -10);
  const problem = {
    signal: makeClass(
      "far",
      1000,
      at(() => 10),
    ),
    background: makeClass("strays", 1000, at(stray), ([x]) => (x > 0 ? -1 : 1)),
  };
  const { fitted } = await learn(problem, { method: "auto" });
  expect(fitted.description.summary).toMatch(/chosen over .* \d[\d.e-]* ± [\d.e-]+ in trial loss/);
});
