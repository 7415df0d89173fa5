import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, before, describe, it } from "mocha";
import { lheRun } from "../../support/lhe-runs.cjs";
import { until } from "../../support/until.cjs";
import { useWindow } from "../harness.js";

const EVENTS = 1500;
const RUNS = { first: { run: 1 }, second: { run: 2 }, alpgen: { run: 3, crossSectionPb: -1 } };
const fixture = (file) => fs.readFileSync(path.join(import.meta.dirname, "../..", file));

/** Laid out as NanoAOD is, with its bookkeeping first. */
const WIDE = [
  "run",
  "event",
  "btagWeight_CSVV2",
  "GenMET_pt",
  ...Array.from({ length: 70 }, (_, n) => `var${n}`),
  "MET_pt",
  "jet$_pt",
];
const wideTable = (shift) =>
  [
    WIDE,
    ...Array.from({ length: 200 }, (_, row) => WIDE.map((_, column) => 2 + shift + Math.sin(row * (column + 1)))),
  ].join("\n");

describe("the wizard", () => {
  const editor = useWindow("wizard", {
    "tmva.root": fixture("extension/fixtures/two-trees.root"),
    "nano.root": fixture("samples/fixtures/nano-skim.root"),
    "delphes.root": fixture("samples/fixtures/delphes.root"),
    "broken.root": "This is no ROOT file.",
    "wide$1.csv": wideTable(1),
    "wide$2.csv": wideTable(0),
  });
  const start = () => editor.command("MLL: New Analysis from Files");
  const box = () => editor.page.locator(".quick-input-widget");
  const back = () => box().locator(".codicon-quick-input-back").click();
  const ticks = (count) =>
    box()
      .locator(".quick-input-count", { hasText: `${count} Selected` })
      .waitFor();
  const rows = () => box().locator(".monaco-list-row .label-name").allInnerTexts();
  const headline = async (name) => {
    await editor.select(name);
    return (await editor.sidePanel()).locator(`li[data-card="${name}"]`).innerText();
  };
  afterEach(() => editor.closeAll());

  before(() => {
    for (const [name, options] of Object.entries(RUNS)) {
      const folder = path.join(editor.folder, name, "Events/run_01");
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, "unweighted_events.lhe.gz"), gzipSync(lheRun({ ...options, events: EVENTS })));
    }
  });

  it("cannot tell runs of one LHE process apart, and asks for each rate by its folder in the order picked", async () => {
    await start();
    await editor.accept("signal files", "first/");
    await editor.pick("background files", "second/");
    await editor.pick("background files", "alpgen/");
    await ticks(2);
    await editor.accept("background files");
    await editor.prompt("features");
    await editor.row("lepton_pt[0]").waitFor();
    assert.deepEqual(
      (await rows()).filter((row) => /scale|alpha|particles/.test(row)),
      [],
    );
    await editor.accept("features");
    await editor.accept("the 2 background files");
    await editor.accept("signal rate (first)", "10 fb");
    await editor.prompt("background rate (second)");
    await box().getByText("the file's own 2 pb").waitFor();
    await editor.accept("background rate (second)");
    await editor.prompt("background rate (alpgen)");
    await editor.accept("background rate (alpgen)");
    await box().getByText("Give a number of events above zero").waitFor();
    await editor.accept("background rate (alpgen)", "3 pb");
    await editor.accept("luminosity", "1 /fb");
    assert.match(await headline("second"), /2000 expected/);
    assert.match(await headline("alpgen"), /3000 expected/);
    const auc = Number(/AUC ([\d.]+)/.exec(await headline("score"))[1]);
    // Three standard deviations of the Mann-Whitney statistic of two equal distributions.
    assert.ok(Math.abs(auc - 0.5) < 3 * Math.sqrt(1 / (12 * EVENTS) + 1 / (24 * EVENTS)), `The AUC is ${auc}.`);
  });

  it("keeps the picks after a bad file, goes back, and takes both classes from one file", async () => {
    await start();
    await editor.pick("signal files", "tmva.root");
    await editor.pick("signal files", "broken.root");
    await ticks(2);
    await editor.accept("signal files");
    await editor.notification("broken.root").waitFor();
    await ticks(2);
    await editor.row("broken.root").click();
    await ticks(1);
    await editor.accept("signal files");
    await editor.prompt("signal tree");
    await back();
    await editor.prompt("signal files");
    await ticks(1);
    await editor.accept("signal files");
    await editor.accept("signal tree");
    await editor.accept("background files", "tmva");
    await editor.accept("background tree");
    await editor.accept("features");
    await editor.accept("background weights");
    await editor.accept("signal rate (TreeS)", "25");
    await editor.prompt("background rate (TreeB)");
    await back();
    await editor.prompt("signal rate (TreeS)");
    await until("the earlier answer", async () => (await editor.input.inputValue()) === "25");
    await editor.accept("signal rate (TreeS)");
    await editor.accept("background rate (TreeB)");
    assert.match(await headline("TreeS"), /25 expected/);
    assert.match(await headline("TreeB"), /600 expected/);
  });

  it("ticks the kinematics of a wide table, flags its truth, and keeps a $ in names", async () => {
    await start();
    await editor.accept("signal files", "wide$1");
    await editor.accept("background files", "wide$2");
    await editor.prompt("features");
    await ticks(2);
    assert.deepEqual((await rows()).slice(0, 2), ["MET_pt", "`jet$_pt`"]);
    await editor.input.fill("Gen");
    await editor.row("looks like generator truth").waitFor();
    await editor.accept("features");
    for (const role of ["signal", "background"]) {
      await editor.prompt(`${role} weights`);
      await box().locator(".monaco-list-row.focused", { hasText: "Unweighted" }).waitFor();
      await editor.accept(`${role} weights`);
    }
    await editor.accept("signal rate", "10");
    await editor.accept("background rate", "100");
    assert.match(await headline("score"), /AUC 0\.[89]/);
  });

  it("asks NanoAOD and Delphes for a cross-section, and for neither a tree nor a weight", async () => {
    await start();
    await editor.accept("signal files", "nano");
    await editor.pick("background files", "Browse");
    await editor.accept("background files");
    await editor.suggests(path.sep);
    await editor.row("delphes.root").click();
    await editor.accept("features");
    await editor.accept("signal rate", "8 fb");
    await editor.accept("background rate", "3 fb");
    await editor.accept("luminosity", "10 /fb");
    // The skim holds a quarter of the generated weight.
    assert.match(await headline("signal"), /20 expected/);
  });
});
