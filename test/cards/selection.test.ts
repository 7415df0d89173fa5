import { describe, expect, test } from "vitest";
import { toLatex } from "../../src/figures/latex.ts";
import { makeSource, runCards, runSource } from "../support/notebook.ts";

const table = (count, value) => `x,sf\n${Array.from({ length: count }, (_, row) => `${value(row)},0.5`).join("\n")}\n`;
const files = {
  "a.csv": table(1000, (row) => row / 10),
  "b.csv": table(100, (row) => row / 10),
  "s60.csv": table(400, (row) => 60 + row / 10),
  "s80.csv": table(400, (row) => 80 + row / 20),
  "data.csv": table(50, (row) => 2 * row),
};
const cards = `parameters: {luminosity: 10 /fb, mass: 60, least: 20}
---
selection: loose
define: {twice: 2 * x}
cut: {trigger: twice >= 10}
---
selection: tight
from: loose
cut: {hard: x >= $least}
---
sample: background
selection: tight
generator_weight: 1
weight: sf
processes:
  a: {file: a.csv, cross_section: 100 fb, weight: 2}
  b: {file: b.csv, cross_section: 50 fb}
---
sample: signal
selection: tight
file: s$mass.csv
cross_section: 4 fb
`;
const problemsOf = async (text) => {
  const { problems } = await runSource(makeSource(text, { files }));
  return problems.map(({ message, span }) => ({ message, at: text.slice(span.start, span.end) }));
};

describe("a shared selection and a table of processes", () => {
  test("give each process its own rate, and their sum", async () => {
    const { a, b, background } = await runCards(cards, { files });
    expect(a.cutflow.map(({ step, events }) => [step, events])).toEqual([
      ["All events", 1000],
      ["trigger", 950],
      ["hard", 800],
    ]);
    expect(a.yield).toBeCloseTo(800);
    expect(b.yield).toBe(0);
    expect(background.yield).toBeCloseTo(800);
    expect(b.warnings).toEqual([
      expect.stringMatching(/No event of "b" is left after "hard".*would weigh 2\.5,.*7\.5 events/),
    ]);
  });

  test.each(["background", "[a, b]"])("let %s hold an emptied process, up to a scanned limit", async (background) => {
    const results = await runCards(
      `${cards}---
histogram: h
of: x
signal: signal
background: ${background}
---
classifier: c
signal: signal
background: ${background}
features: [x]
method: trees
---
likelihood: l
classifier: c
systematics:
  theory: {samples: a, rate: 10%}
  scale: {shift: {up: {x: x * 1.02}, down: {x: x * 0.98}}}
---
limit: mu
likelihood: l
---
scan: masses
of: mu
over: {mass: [60, 80], least: [5, 20]}`,
      { files },
    );
    expect(results.mu.expected[2]).toBeGreaterThan(0.1);
    expect(results.l.warnings.join()).toMatch(/No event of "b"/);
    expect(results.masses.points.map(({ error }) => error)).toEqual(Array(4).fill(undefined));
  });

  test("let a systematic name the whole table", async () => {
    const search = (samples) =>
      `${cards.replace("sample: background", "sample: both")}---
{classifier: c, signal: signal, background: both, score: x}
---
{likelihood: l, classifier: c, systematics: {theory: {samples: ${samples}, rate: 10%}}}`;
    expect((await runCards(search("both"), { files })).l).toEqual((await runCards(search("[a, b]"), { files })).l);
  });

  test("still refuse an emptied signal, and a yield with no event to carry it", async () => {
    const classifier = "---\nclassifier: c\nsignal: b\nbackground: a\nfeatures: [x]";
    await expect(runCards(cards + classifier, { files })).rejects.toThrow(/signal has/);
    await expect(runCards("sample: s\nfile: b.csv\ncut: x > 50\nyield: 3", { files })).rejects.toThrow(/is empty/);
  });

  test.each([
    ["twice >= 10", "twise >= 10", "twise", /no column "twise"/],
    ["cross_section: 50 fb", "cross_section: 50 kg", "50 kg", /unit/],
    ["weight: sf", "weight: sff", "sff", /no column "sff"/],
    ["weight: sf", "cross_section: 1 fb", "cross_section", /Each process has its own/],
    ["b: {file: b.csv, cross_section: 50 fb}", "b: b.csv", "b.csv", /Write a process as/],
    ["  b: {", "  signal: {", "signal", /Another card is named/],
  ])("place the fault of %s → %s", async (right, wrong, at, message) => {
    expect(await problemsOf(cards.replace(right, wrong))).toContainEqual({
      at,
      message: expect.stringMatching(message),
    });
  });
});

test("a cutflow has a row for each cut and a column for each process, also in LaTeX", async () => {
  const text = `${cards}---
sample: data
file: data.csv
selection: tight
cut: {blind: x < 50}
---
cutflow: cuts
signal: signal
background: background
observed: data`;
  const { outcomes } = await runSource(makeSource(text, { files }));
  const outcome = outcomes.find(({ name }) => name === "cuts");
  const [{ columns, rows }] = outcome.report.tables;
  expect(columns).toEqual(["Cut", "a", "b", "Total background", "signal", "Data"]);
  expect(rows).toEqual([
    ["All events", "1000 ± 32", "250 ± 25", "1250 ± 40", "40.0 ± 2.0", "50"],
    ["trigger", "950 ± 31", "125 ± 18", "1075 ± 36", "40.0 ± 2.0", "47"],
    ["hard", "800 ± 28", "0", "800 ± 28", "40.0 ± 2.0", "40"],
    ["blind", "800 ± 28", "0", "800 ± 28", "40.0 ± 2.0", "15"],
  ]);
  expect(toLatex([outcome])).toContain("hard & 800 \\ensuremath{\\pm} 28 & 0 &");
});

test.each([
  [3, "All events"],
  [30, "After the skim"],
])("with 3 of %i generated events in the files, a cutflow starts at %j", async (generated, first) => {
  const cards = `parameters: {luminosity: 1 /fb}
---
{sample: s, file: t.csv, cross_section: 30 fb, sum_of_weights: ${generated}, cut: x > 1}
---
{cutflow: cuts, signal: s}`;
  const { s, cuts } = await runCards(cards, { files: { "t.csv": "x\n1\n2\n3\n" } });
  expect([s.cutflow[0].step, cuts.steps[0], cuts.signal.s[0].yield]).toEqual([first, first, 90 / generated]);
});
