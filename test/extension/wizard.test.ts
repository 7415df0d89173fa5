import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cardText } from "../../src/extension/language/card-text.ts";
import { analysisNotebook } from "../../src/extension/wizard/analysis.ts";
import { converse } from "../../src/extension/wizard/dialogue.ts";
import { commonColumns, featureChoices, weightChoices } from "../../src/extension/wizard/features.ts";
import { interview } from "../../src/extension/wizard/interview.ts";
import { processNames } from "../../src/extension/wizard/process-names.ts";
import { labelsIn, surveyTable, treeChoices } from "../../src/extension/wizard/survey.ts";
import { substitute } from "../../src/notebook/parameters.ts";
import { parseCell } from "../../src/notebook/syntax.ts";
import { parseNotebook, sourceOf } from "../../src/notebook/text.ts";
import { lheRun } from "../support/lhe-runs.cjs";
import { makeFolder, runSource } from "../support/notebook.ts";

const columns = (names, list = false) => names.split(",").map((name) => ({ name, type: "number", list }));
const ticked = (given) => featureChoices(given).flatMap((choice) => (choice.ticked ? choice.expression : []));
const filler = (prefix) => columns(Array.from({ length: 70 }, (_, index) => `${prefix}var${index}`).join(), true);
const fixture = (name) => fs.readFileSync(path.join(import.meta.dirname, "fixtures", name));

const BACK = Symbol("back");

/**
 * Goes through the wizard. Each step of the script is a title's beginning and the answer, by default the one offered.
 * An answer that is refused is noted, and the same question takes the next step.
 */
async function wizard(files, script) {
  const folder = makeFolder(files);
  const [questions, refusals, steps] = [[], [], [...script]];
  const prompt = async (question) => {
    questions.push(question);
    for (;;) {
      const [title, given] = steps.shift() ?? [];
      expect(question.title.slice(0, title?.length)).toBe(title);
      if (given === BACK) return undefined;
      const offered = question.chosen ?? [question.options?.[0].value ?? ""];
      const typed = given === undefined ? offered : [given].flat();
      const answer = question.kind === "files" ? typed.map((file) => path.resolve(folder, file)) : typed;
      try {
        await question.check?.(answer);
        return answer;
      } catch (error) {
        refusals.push(error.message);
      }
    }
  };
  const context = {
    candidates: Object.keys(files).map((file) => path.join(folder, file)),
    folderFor: () => folder,
    shown: (file) => path.relative(folder, file),
    treeChoices,
    surveyTable,
    labelsIn,
  };
  const { answers } = await converse(prompt, (ask) => interview(ask, context));
  expect(steps).toEqual([]);
  const text = analysisNotebook(answers);
  const run = async (...names) => {
    const source = sourceOf(`${folder}/analysis.mll`, parseNotebook(text).cells);
    const { results, problems } = await runSource(source, { names: names.length > 0 ? names : undefined });
    expect(problems).toEqual([]);
    return results;
  };
  return { answers, text, questions, refusals, run };
}

describe("the wizard's features", () => {
  it("ticks physics", () => {
    const names = "pt1,m_W,W_pt,mt_w,DER_mass_MMC,PRI_jet_num,Jet.PT,nJet,x1,y_Z,l1_pt,particle_pt,MCT";
    expect(ticked(columns(names))).toEqual(names.split(","));
  });

  it("leaves weights, labels, event numbers and generator truth unticked", () => {
    const weights = "w,w_up,weight,genWeight,weights.1001,mcWeight,KaggleWeight,xsec";
    const labels = "label,Label,isSignal,is_signal,class,y,process_id,DSID";
    const numbers = "event,EventId,eventNumber,eventnumber,run,luminosityBlock,index,Unnamed: 0,__index_level_0__";
    const truth = "GenMET_pt,LHE_HT,MClepton_px,truth_pt,scale,alphaS";
    expect(ticked(columns([weights, labels, numbers, truth].join()))).toEqual([]);
  });

  it.each([
    [
      "NanoAOD",
      [
        ...columns("run,event,HTXS_Higgs_pt,HLT_IsoMu24,L1_SingleMu22,Flag_goodVertices,CaloMET_pt,MET_pt"),
        ...columns("GenJet_pt,Jet_eta,Jet_pt,Jet_hadronFlavour,Muon_genPartFlav", true),
        ...filler("Jet_"),
      ],
      "MET_pt,Jet_eta[0],Jet_eta[1],count(Jet_pt),Jet_pt[0],Jet_pt[1]",
      "HTXS_Higgs_pt,GenJet_pt[0],Jet_hadronFlavour[0],Muon_genPartFlav[0]",
    ],
    [
      "Delphes",
      [
        ...columns("Event.Scale,Particle.PT,GenJet.PT,Jet.fUniqueID,Jet.PT,Jet.Flavor,MissingET.MET", true),
        ...filler("Track."),
      ],
      "count(Jet.PT),Jet.PT[0],Jet.PT[1],MissingET.MET[0]",
      "Particle.PT[0],GenJet.PT[0],Jet.Flavor[0]",
    ],
  ])(
    "puts the main kinematics of %s first and ticked, and truth and bookkeeping last",
    (_format, given, main, truth) => {
      const choices = featureChoices(given);
      const expressions = (wanted) => choices.filter(wanted).map(({ expression }) => expression);
      expect(expressions((_, index) => index < main.split(",").length).join()).toBe(main);
      expect(ticked(given).join()).toBe(main);
      expect(expressions(({ warning }) => warning === "looks like generator truth").join()).toBe(truth);
      const firstSuspect = choices.findIndex(({ warning }) => warning);
      expect(choices.slice(firstSuspect).every(({ warning }) => warning)).toBe(true);
      expect(
        choices.slice(0, firstSuspect).filter(({ expression }) => /run|HLT|L1|Flag|Event|Unique/.test(expression)),
      ).toEqual([]);
    },
  );

  it("offers only what all files have, and an event's own weight before any factor", () => {
    expect(commonColumns([columns("a,b,c"), columns("c,a")])).toEqual(columns("a,c"));
    expect(weightChoices(columns("pt,btagWeight_CSVV2,weight_up,mcWeight,event weight"))).toEqual([
      { expression: "`event weight`", role: "whole" },
      { expression: "mcWeight", role: "generator" },
      { expression: "btagWeight_CSVV2", role: "factor" },
      { expression: "weight_up", role: "factor" },
    ]);
  });
});

describe("the names of processes", () => {
  it.each([
    ["zprime/Events/run_01/unweighted_events.lhe.gz dy/Events/run_01/unweighted_events.lhe.gz", "zprime dy"],
    ["tt/Events/run_01/tag_1_delphes_events.root tt/Events/run_02/tag_1_delphes_events.root", "tt_run_01 tt_run_02"],
    ["a/nominal.csv b/nominal.csv", "nominal_a nominal_b"],
    ["Z′→ee.parquet ../TTTo2L/0000/tree_12.root", "Z_ee TTTo2L"],
    ["events.csv 2018.csv", "signal background"],
    ["score.csv signal.csv 4top.csv", "score_2 background_signal background_4top"],
  ])("%s", (files, names) => {
    const processes = files.split(" ").map((file, index) => ({
      role: index === 0 ? "signal" : "background",
      tables: [{ file: path.resolve("/home/analysis", file) }],
    }));
    expect(processNames(processes, path.resolve("/home/analysis"), ["score"]).join(" ")).toBe(names);
  });
});

describe("LHE files", () => {
  const at = (process, run = 1) => `${process}/Events/run_0${run}/unweighted_events.lhe.gz`;

  it("gives an AUC of one half for two runs of one process", async () => {
    const events = 4000;
    const files = Object.fromEntries([1, 2].map((run) => [at("dy", run), gzipSync(lheRun({ run, events }))]));
    const { answers, questions, run } = await wizard(files, [
      ["signal files", at("dy", 1)],
      ["background files", at("dy", 2)],
      ["features"],
      ["signal rate (dy_run_01)"],
      ["background rate (dy_run_02)"],
      ["luminosity", "1 /fb"],
    ]);
    expect(answers.features).toEqual(
      expect.arrayContaining(["lepton_pt[0]", "lepton_eta[1]", "jet_pt[1]", "lepton_pair_mass"]),
    );
    expect(questions[2].options.filter(({ value }) => /scale|alpha|particles/.test(value))).toEqual([]);
    const { score, dy_run_01: signal } = await run("score");
    expect(signal.yield).toBeCloseTo(2000);
    // Three standard deviations of the Mann-Whitney statistic of two equal distributions.
    expect(Math.abs(score.auc - 0.5)).toBeLessThan(3 * Math.sqrt(1 / (6 * events)));
  });

  it("asks for rates in the order picked and by name, and insists on one that the file lacks", async () => {
    const small = (options) => gzipSync(lheRun({ run: 1, events: 300, ...options }));
    const files = {
      [at("zp")]: small({ hardness: 3 }),
      [at("dy")]: small({}),
      [at("tt")]: small({ run: 2, crossSectionPb: -1 }),
    };
    const { questions, refusals, run } = await wizard(files, [
      ["signal files", at("zp")],
      ["background files", [at("tt"), at("dy")]],
      ["features"],
      ["the 2 background files"],
      ["signal rate (zp)", "5 fb"],
      ["background rate (tt)", ""],
      ["background rate (tt)", "7 pb"],
      ["background rate (dy)", ""],
      ["luminosity", "1 /fb"],
    ]);
    expect(questions.at(-3).prompt).toMatch(/for tt\/Events.*does not settle it/);
    expect(questions.at(-2).prompt).toContain("file's own 2 pb");
    expect(refusals).toHaveLength(1);
    const { zp, tt, dy } = await run("zp", "tt", "dy");
    expect([zp, tt, dy].map((sample) => Math.round(sample.yield))).toEqual([5, 7000, 2000]);
  });
});

it.each([
  ["", 10],
  ["total_weight", 10],
  ["puWeight", 5],
])("names the generator's weight where the chosen %j would leave it in doubt", async (chosen, expected) => {
  const table = (x) => `x,genWeight,puWeight,total_weight\n${x},3,0.5,1.5\n${x + 1},-1,0.5,-0.5\n`;
  const { run } = await wizard({ "s.csv": table(1), "b.csv": table(3) }, [
    ["signal files", "s.csv"],
    ["background files", "b.csv"],
    ["features"],
    ["signal weights", chosen],
    ["background weights"],
    ["signal rate", "1 fb"],
    ["background rate", "1 fb"],
    ["luminosity", "10 /fb"],
  ]);
  expect((await run("s")).s.yield).toBeCloseTo(expected, 9);
});

it("leaves the weights of NanoAOD and Delphes to their formats, and asks for their cross-sections", async () => {
  const files = {
    "tt.root": fixture("../../samples/fixtures/nano-skim.root"),
    "w.root": fixture("../../samples/fixtures/delphes.root"),
  };
  const { text, refusals, run } = await wizard(files, [
    ["signal files", "tt.root"],
    ["background files", "w.root"],
    ["features"],
    ["signal rate", ""],
    ["signal rate", "8 fb"],
    ["background rate", ""],
    ["background rate", "3 fb"],
    ["luminosity", "10 /fb"],
  ]);
  expect([refusals.length, /weight:|tree:/.test(text)]).toEqual([2, false]);
  // The skim holds a quarter of the generated weight.
  const { tt, w } = await run("tt", "w");
  expect([tt.yield, w.yield]).toEqual([expect.closeTo(20), expect.closeTo(30)]);
});

it("takes the files of each folder for one process, with those that a skim left empty", async () => {
  const nano = (name) => fixture(`../../samples/fixtures/nano-${name}.root`);
  const files = {
    "s.root": nano("whole"),
    "tt/1.root": nano("no-events"),
    "tt/2.root": nano("skim"),
    "dy/1.root": nano("v6"),
  };
  const { run } = await wizard(files, [
    ["signal files", "s.root"],
    ["background files", ["tt/1.root", "tt/2.root", "dy/1.root"]],
    ["features"],
    ["the 3 background files", "One process for each folder"],
    ["signal rate", "1"],
    ["background rate (tt)", "10 fb"],
    ["background rate (dy)", "10 fb"],
    ["luminosity", "1 /fb"],
  ]);
  // The events weigh 100 in each, of 600 + 400 and of 500 that were generated.
  const { tt, dy } = await run("tt", "dy");
  expect([tt.yield, dy.yield]).toEqual([expect.closeTo(1), expect.closeTo(2)]);
});

describe("one file for both classes", () => {
  it("takes a tree for each", async () => {
    const { run } = await wizard({ "tmva.root": fixture("two-trees.root") }, [
      ["signal files", "tmva.root"],
      ["signal tree"],
      ["background files", "tmva.root"],
      ["background tree"],
      ["features"],
      ["background weights"],
      ["signal rate (TreeS)", "20"],
      ["background rate (TreeB)", ""],
    ]);
    const { TreeS, TreeB, score } = await run("score");
    expect([TreeS.yield, TreeB.yield].map(Math.round)).toEqual([20, 600]);
    expect(score.auc).toBeGreaterThan(0.7);
  });

  it.each([
    ["1", "0"],
    ["s", "b"],
  ])("divides a table by its label, %s or %s", async (signal, background) => {
    const rows = Array.from(
      { length: 600 },
      (_, row) => `${Math.sin(row) + row / 600},${row < 500 ? background : signal},2`,
    );
    const { answers, refusals, run } = await wizard({ "all.csv": ["x,kind,weight", ...rows].join("\n") }, [
      ["signal files", "all.csv"],
      ["background files", "all.csv"],
      ["label", "x"],
      ["label", "kind"],
      ["the signal's label"],
      ["features"],
      ["signal weights"],
      ["background weights"],
      ["signal rate", "3 fb"],
      ["signal rate", ""],
      ["background rate", ""],
    ]);
    expect(refusals).toEqual([
      expect.stringContaining("over 50 values"),
      expect.stringContaining("no one cross-section"),
    ]);
    expect(answers.features).toEqual(["x"]);
    const results = await run("signal", "background");
    expect([results.signal.yield, results.background.yield]).toEqual([200, 1000]);
  });
});

describe("the dialogue", () => {
  const table = (shift, names = "jet $pt,$w") =>
    [names, ...Array.from({ length: 400 }, (_, row) => `${Math.sin(row) + shift},2`)].join("\n");

  it("goes back to each answer as it was given, and keeps them all after a bad file", async () => {
    const files = {
      "s.csv": table(1, "x,y1"),
      "b.csv": table(0, "x,y1"),
      "bad.root": "no ROOT file",
      "other.csv": table(0, "u,v"),
    };
    const { answers, refusals } = await wizard(files, [
      ["signal files", "s.csv"],
      ["background files", ["b.csv", "bad.root"]],
      ["background files", "other.csv"],
      ["background files", "b.csv"],
      ["features", "y1"],
      ["signal rate", "5"],
      ["background rate", BACK],
      ["signal rate", BACK],
      ["features", BACK],
      ["background files"],
      ["features"],
      ["signal rate"],
      ["background rate", "50"],
    ]);
    expect(refusals).toEqual([expect.stringContaining("bad.root"), expect.stringContaining("s.csv, other.csv")]);
    expect(answers).toMatchObject({
      features: ["y1"],
      signal: [{ rate: { yield: 5 } }],
      background: [{ files: ["b.csv"] }],
    });
  });

  it("writes a notebook that runs, whatever the files and columns are called", async () => {
    const [signal, first, second] = ["sig [1] $a #2.csv", "b, 1.csv", "2024"];
    const { run } = await wizard({ [signal]: table(0.5), [first]: table(0), [second]: table(0.1) }, [
      ["signal files", signal],
      ["background files", [first, second]],
      ["features"],
      ["signal weights"],
      ["background weights"],
      ["the 2 background files"],
      ["signal rate", "2 fb"],
      ["background rate", ""],
      ["background rate", "300"],
      ["luminosity", "50 /fb"],
    ]);
    const results = await run();
    expect([results.sig_1_a_2, results.b_1, results.background_1].map((sample) => Math.round(sample.yield))).toEqual([
      100, 800, 300,
    ]);
    expect(results.upper_limit.expected[2]).toBeGreaterThan(0);
  });

  it("writes any name so that it reads back the same", () => {
    const names = fc.string({ unit: fc.constantFrom(..."a1 $#:,[]{}()*!`'\"&-.\\"), minLength: 1, maxLength: 8 });
    const readsBack = (file, features) => {
      const [{ value }] = parseCell(cardText({ sample: "s", file, features }), 0);
      expect(substitute(value, () => "a parameter").value).toEqual({ sample: "s", file, features });
    };
    fc.assert(fc.property(names, fc.array(names, { minLength: 1, maxLength: 3 }), readsBack), {
      seed: 1,
      numRuns: 500,
    });
  });
});
