import { describe, expect, it } from "vitest";
import { analysisNotebook } from "../../src/extension/wizard/analysis.ts";
import { commonColumns, featureChoices, weightChoices } from "../../src/extension/wizard/features.ts";
import { parseNotebook, sourceOf } from "../../src/notebook/text.ts";
import { makeFolder, runSource } from "../support/notebook.ts";

const columns = (names, list = false) => names.split(",").map((name) => ({ name, type: "number", list }));
const ticked = (given) => featureChoices(given).flatMap((choice) => (choice.ticked ? choice.expression : []));

describe("the wizard's features", () => {
  it("ticks physics", () => {
    const names = "pt1,m_W,W_pt,mt_w,DER_mass_MMC,PRI_jet_num,Jet.PT,nJet,x1,y_Z";
    expect(ticked(columns(names))).toEqual(names.split(","));
  });

  it("leaves weights, labels, event numbers and generator truth unticked", () => {
    const weights = "w,w_up,weight,genWeight,weights.1001,mcWeight,KaggleWeight,xsec";
    const labels = "label,Label,isSignal,is_signal,class,y,process_id,DSID";
    const numbers = "event,EventId,eventNumber,eventnumber,run,luminosityBlock,index,Unnamed: 0,__index_level_0__";
    expect(ticked(columns(`${weights},${labels},${numbers},GenMET_pt,LHE_HT`))).toEqual([]);
  });

  it("offers the leading entries of lists, and the outgoing particles of LHE", () => {
    expect(ticked(columns("Jet_pt,particles.pt,particles.status", true))).toEqual([
      "Jet_pt[0]",
      "Jet_pt[1]",
      "particles.pt[particles.status == 1][0]",
      "particles.pt[particles.status == 1][1]",
    ]);
  });

  it("offers only what all files have", () => {
    expect(commonColumns([columns("a,b,c"), columns("c,a")])).toEqual(columns("a,c"));
    expect(weightChoices([...columns("pt,event weight"), ...columns("Event.Weight", true)])).toEqual([
      "`event weight`",
      "Event.Weight[0]",
    ]);
  });
});

it("writes a notebook that runs, whatever the files and columns are called", async () => {
  const table = (shift) =>
    ["jet pt,w", ...Array.from({ length: 400 }, (_, row) => `${Math.sin(row) + shift},2`)].join("\n");
  const [signal, first, second] = ["sig [1] $a #2.csv", "b, 1.csv", "2024"];
  const folder = makeFolder({ [signal]: table(0.5), [first]: table(0), [second]: table(0.1) });
  const text = analysisNotebook({
    signal: [{ files: [signal], rate: { cross_section: "2 fb" } }],
    background: [
      { files: [first], weight: "w" },
      { files: [second], weight: "w", rate: { yield: 300 } },
    ],
    features: ["`jet pt`", "max(`jet pt`, 0)"],
    luminosity: "50 /fb",
  });
  const { results, problems } = await runSource(sourceOf(`${folder}/analysis.mll`, parseNotebook(text).cells));
  expect(problems).toEqual([]);
  expect(
    [results.signal, results.background_1, results.background_2].map((sample) => Math.round(sample.yield)),
  ).toEqual([100, 800, 300]);
  expect(results.upper_limit.expected[2]).toBeGreaterThan(0);
});
