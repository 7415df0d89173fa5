import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { applyEdits } from "../../src/notebook/syntax.ts";
import { makeFolder, makeSource, root } from "../support/notebook.ts";

const cms = fs.readFileSync(path.join(root, "test/events/formats/root/fixtures/by-uproot-cms.root"));
const folder = makeFolder({ "events.csv": "pt,pt2,eta,jet pt\n1,2,3,4\n4,5,6,7\n", "Event-1.root": cms });
const FIRST = `parameters: {mass: 500, luminosity: 10 /fb}
---
sample: sig
file: events.csv
yield: 1
---
sample: bkg
file: events.csv
yield: 1
---
likelihood: counted
counts: {signal: $mass, background: 9}`;
const session = new Session({ threads: 1 });
const problemsIn = async (text) =>
  (await session.status({ ...makeSource("", { folder }), cells: [FIRST, text] })).problems;
const marked = (text, problems) => problems.map(({ span }) => text.slice(span.start, span.end));
const SAMPLE = "sample: s\nfile: events.csv\n";

describe("a mistake is marked on its own word, and its fix mends the card", () => {
  it.each([
    ["sample: s\nfile: Event-1.root\ntree: «Event»", "Events"],
    ["sample: s\nfile: ./«event.csv»", "events.csv"],
    ["scan: s\nof: counted\nover: {«mas»: [1, 2]}", "mass"],
    ["scan: s\nof: counted\nover:\n  «mas»: {from: 1, to: 2, steps: 2}", "mass"],
    ["scan: s\nof: counted\npoints: [{mass: 1}, {«mas»: 2}]", "mass"],
    ["scan: s\nof: counted\nover: {mass: {from: 1, to: 2, «step»: 2}}", "steps"],
    [`${SAMPLE}cut: pt2 > 25 and abs(«etaa») < 2.5`, "eta"],
    [`${SAMPLE}cut: "pt > 25 and\n  «abss»(eta) < 2.5"`, "abs"],
    [`${SAMPLE}cut: pt > $«mas» / 2`, "mass"],
    [`${SAMPLE}cut: «pt 2» > 25`, "pt2"],
    [`${SAMPLE}cut: «jet pt» > 25`, "`jet pt`"],
    [`${SAMPLE}cut: pt «> =» 25`, ">="],
    [`${SAMPLE}cut: pt >= 1 and eta «=» 2`, "=="],
    [`${SAMPLE}cut: pt«^»2 > 1`, "**"],
    [`${SAMPLE}«cross section»: 5 fb`, "cross_section"],
    [`${SAMPLE}« yield»: 5`, "yield"],
    [`${SAMPLE}« cut»: pt > 1\nyield: 5`, "cut"],
    [`${SAMPLE}«\tyield»: 5`, "yield"],
    ["« sample»: s\nfile: events.csv", "sample"],
    [`${SAMPLE}define:\n  a: pt\n«   b»: eta\ncut: b > 1`, "  b"],
    [`${SAMPLE}define:\n  a: pt\n« b»: eta\ncut: b > 1`, "  b"],
    [`${SAMPLE}define:\n  a: pt\n« cut»: a > 1`, "cut"],
    [`${SAMPLE}cut:\n  - pt > 1\n«   -» eta > 1`, "  -"],
    [`${SAMPLE}« ---»\nsample: t\nfile: events.csv`, "---"],
    [`${SAMPLE}«yield:»5`, "yield: "],
    [`${SAMPLE}«cut:»pt > 1\nyield: 5`, "cut: "],
    ["sample: s\ngenerate: {«events:5», gaussian: {}}", "events: 5"],
    ["sample: a\nfrom: sig\n---\nsample: s\r\n« from»: sig\r\nyield: 5\r\n---\nsample: b\nfrom: s", "from"],
    ["classifier: c\nsignal: sig\nbackground: [«bgk»]\nfeatures: [pt]", "bkg"],
  ])("%j", async (written, right) => {
    const [before, wrong, after] = written.split(/[«»]/);
    const text = before + wrong + after;
    const problems = await problemsIn(text);
    expect(problems.map(({ span }) => span)).toEqual([
      { cell: 1, start: before.length, end: before.length + wrong.length },
    ]);
    expect(applyEdits(text, problems[0].fix.edits)).toBe(before + right + after);
    expect(await problemsIn(before + right + after)).toEqual([]);
  });

  it("mends a name wherever it stands whole in the value", async () => {
    const text = `${SAMPLE}cut: ptt > 1 and pt2 > abs(ptt)`;
    const [{ fix }] = await problemsIn(text);
    expect(applyEdits(text, fix.edits)).toBe(`${SAMPLE}cut: pt > 1 and pt2 > abs(pt)`);
  });

  it("closes a bracket", async () => {
    const text = "classifier: c\nfeatures: [pt, eta # two\nsignal: sig\nbackground: bkg";
    const [{ fix }] = await problemsIn(text);
    expect(applyEdits(text, fix.edits)).toBe(text.replace("eta", "eta]"));
  });
});

describe("all of a card's mistakes show at once, and no others", () => {
  it.each([
    `${SAMPLE}cut: «ptt» > 1 and «nothing» < 2 and «abss»(«etaa») < 1`,
    `${SAMPLE}«yeild»: 5\ncut: «etaa» > 1`,
    `${SAMPLE}«cutt»: «etaa» > 1\ncross_section: «5»\n«colour»: red`,
    `${SAMPLE}yield: «many»\nweight: «ww»\ndefine: {«a»: , b: a + «etaa»}`,
    `${SAMPLE}« cut»: «etaa» > 1\n«yield:»5\nweight: «ww»`,
    "sample: s\n«fil»: events.csv\ncut: eta > $«mas»\nweight: «ww»",
    "classifier: c\nsignal: «sgi»\nbackground: bkg\nfeatures: [«etaa», pt]\nmethod: «tree»\nfolds: «0»",
    "classifier: «c»\nsignal: sig\nfeatures: [«etaa»]",
    "classifier: c\nsignal: sig\nbackground: bkg\nfeatures: [«etaa», «pt +»]\n---\nlikelihood: l\nclassifier: c",
    "classifier: c\nsignal: sig\nbackground: bkg\nfeatures: [pt, «etaa»]\n---\nlikelihood: l\nclassifier: c\ncut: «ww» > 1",
    "sample: s\nfile: «gone.csv»\n---\nclassifier: c\nsignal: s\nbackground: bkg\nfeatures: [pt, eta]\n---\nlikelihood: l\nclassifier: c",
    "sample: s\nfile: «gone.csv»\n---\nhistogram: h\nof: pt\nsignal: s\nbackground: bkg",
    // The yield that is left out of the draft is no fault of the cards that use the sample.
    `${SAMPLE}yield: «many»\n---\nclassifier: c\nsignal: s\nbackground: bkg\nscore: «etaa»\n---\nlikelihood: l\nclassifier: c`,
    `${SAMPLE}cross_section: «[5]»\nk_factor: 2\n---\nhistogram: h\nof: pt\nsignal: s\nbackground: bkg`,
  ])("%j", async (written) => {
    const text = written.replace(/[«»]/g, "");
    expect(marked(text, await problemsIn(text))).toEqual([...written.matchAll(/«(.*?)»/g)].map(([, word]) => word));
  });

  it("finds a stray space on any line, and never runs the card as it guessed it", async () => {
    const lines = `${SAMPLE}define:\n  a: pt + 1\n  b: a * 2\n  c: b\ncut:\n  - a > 1\n  - c > 1\nyield: 5`.split("\n");
    for (const line of lines.keys()) {
      const text = lines.with(line, ` ${lines[line]}`).join("\n");
      const { cards, problems } = await session.status({ ...makeSource("", { folder }), cells: [text] });
      expect(cards[0].state).toBe("invalid");
      expect(problems.map(({ fix }) => applyEdits(text, fix.edits))).toEqual([lines.join("\n")]);
    }
  });
});
