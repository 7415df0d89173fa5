// No old number is ever marked "Up to date", and a run that falls short says why.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterEach, describe, it } from "mocha";
import { until } from "../../support/until.cjs";
import { COUNTING, ENDLESS_CARDS, eventsCsv, LIMIT_OF_COUNTS, makeWorkspace, notebookOf } from "../fixtures.cjs";
import { home, useWindow } from "../harness.js";
import { agrees, CLI } from "../truth.js";
import { drawn, drawnHeights } from "../workbench.js";

const SIGNIFICANCE = "significance: z\nlikelihood: search\nmethod: asymptotic";
const THREE_CARDS = notebookOf("parameters: {events: 12}", [COUNTING, LIMIT_OF_COUNTS, SIGNIFICANCE].join("\n---\n"));

/** Its last point takes many minutes. */
const SLOW_SCAN = notebookOf(
  "parameters: {events: 12, trees: 1}\n---\nscan: reach\nof: mu\nalong: [events]\npoints:\n" +
    "  - {events: 100, trees: 1}\n  - {events: 200, trees: 1}\n  - {events: 400, trees: 100000}",
  ENDLESS_CARDS.replace("100000", () => "$trees")
    .replace("sample: a", () => "sample: a\nyield: $events")
    .replace("sample: b", "sample: b\nyield: 1000"),
  "likelihood: search\nclassifier: slow\n---\nlimit: mu\nlikelihood: search\nmethod: asymptotic",
);

describe("what cells and panels show", () => {
  const editor = useWindow("outputs", {}, { width: 1500, height: 2400 });
  const at = (name) => path.join(editor.folder, name);
  let name;
  let opened = 0;

  async function open(text) {
    name = `notebook-${opened++}.mll`;
    fs.writeFileSync(at(name), text);
    await editor.openNotebook(name);
  }

  async function runAll() {
    await editor.toolbar("Run All");
    return agrees(editor, name, { afterRunAll: true });
  }

  afterEach(() => editor.closeAll());

  it("follows a parameter after a card is deleted, renamed, split off, or brought back by undo", async () => {
    await open(THREE_CARDS);
    await runAll();
    const edits = [
      () => editor.typeOver(/\n---\nsignificance: z\n.*\n.*/, ""),
      async () => {
        await editor.selectText(/^likelihood: s()/);
        await editor.page.keyboard.press("F2");
        await editor.page.locator(".rename-input:visible").fill("counting");
        await editor.page.keyboard.press("Enter");
        await editor.output("search").then(() => editor.line(/likelihood:\scounting/).waitFor());
      },
      () => editor.typeOver(/^limit: mu()/, "95"),
      async () => {
        await editor.selectText(/^()limit:/);
        await editor.command("Notebook: Split Cell");
      },
      async () => {
        await editor.selectText(/^()limit:/);
        await editor.inTurn("notebook.cell.quitEdit", "notebook.cell.delete", "undo");
      },
    ];
    for (const [index, edit] of edits.entries()) {
      await edit();
      await agrees(editor, name);
      await editor.typeOver(/events: (\d+)/, String(20 + index));
      await runAll();
    }
  });

  it("dims the result that was last up to date, and not that of an abandoned edit", async () => {
    const limitOf = ({ cells }) => cells.find((card) => card.name === "mu").values;
    await open(THREE_CARDS);
    const first = limitOf(await runAll());
    await editor.typeOver(/events: 1(2)/, "9");
    assert.notDeepEqual(limitOf(await runAll()), first);
    await editor.selectText(/events: 19()/);
    await editor.page.keyboard.press("Control+z");
    assert.deepEqual(limitOf(await agrees(editor, name)), first);
    await editor.typeOver(/events: 1(2)/, "5");
    await editor.output("mu", "stale");
    assert.deepEqual(limitOf(await agrees(editor, name)), first);
  });

  it("dims a cell that waits for its turn, and is right after a first run is stopped", async () => {
    await open(notebookOf(`parameters: {events: 12}\n---\n${ENDLESS_CARDS}`, `${COUNTING}\n---\n${LIMIT_OF_COUNTS}`));
    await editor.execute("mll.computeLimit");
    await editor.output("mu");
    await editor.execute("notebook.focusTop");
    await editor.toolbar("Run All");
    await editor.output("slow", "running");
    await editor.typeOver(/events: (12)/, "30");
    await editor.output("mu", "stale");
    await editor.toolbar("Interrupt");
    await editor.typeOver(/trees: (100000)/, "2");
    await editor.typeOver(/events: (50000)/, "2000");
    await runAll();
  });

  it("keeps a plot panel on its card through reopening, renaming and a reload, and exports what it shows", async () => {
    await open(THREE_CARDS);
    await runAll();
    await (await editor.select("mu")).getByTitle("Open plot in panel").first().click();
    await drawn(await editor.plotPanel());
    const rerunWith = async (events) => {
      await editor.typeOver(/events: (\d+)/, events);
      const { panels } = await runAll();
      assert.deepEqual(
        panels.map(({ label }) => label),
        ["Up to date"],
      );
    };
    await editor.page.locator(".tab", { hasText: name }).locator(".codicon-close").click();
    await editor.openNotebook(name, { preview: false, viewColumn: 2 });
    await rerunWith("20");
    await editor.typeOver(/^limit: mu()/, "95");
    await rerunWith("30");
    await editor.page.locator(".tab", { hasText: "mu95:" }).waitFor();
    await editor.reload();
    await drawn(await editor.plotPanel());
    await rerunWith("40");
    const panel = await editor.plotPanel();
    await panel.getByTitle("Export this figure").click();
    await editor.pick("Export as", "CSV");
    await editor.saveAs("Export", ".csv", "curve.csv");
    const numbers = (await until("the export", () => fs.readFileSync(at("curve.csv"), "utf8")))
      .split(/[,\r\n]/)
      .map(Number);
    const heights = await drawnHeights(panel);
    assert.ok(heights.length > 10 && heights.every((y) => numbers.includes(y)));
    await editor.typeOver(/limit: mu95\n.*\n.*\n---\n/, "");
    await panel.getByText("no longer has a limit").waitFor();
    await panel.locator("svg").waitFor({ state: "hidden" });
  });

  it("sees data change behind a link, and in a folder outside the workspace that is replaced", async () => {
    const [outside, next] = ["outside", "next"].map((folder) => makeWorkspace(path.join(home, folder)));
    fs.writeFileSync(path.join(next, "background.csv"), eventsCsv(2, 0));
    fs.symlinkSync(path.join(outside, "signal.csv"), at("link.csv"));
    await open(
      notebookOf("sample: a\nfile: link.csv\ncut: pt > 100", "sample: b\nfile: ../outside/back*.csv\ncut: pt > 100"),
    );
    await runAll();
    fs.writeFileSync(path.join(outside, "signal.csv"), eventsCsv(2, 1));
    await (await editor.output("a", "stale")).getByText("link.csv changed").waitFor();
    fs.renameSync(outside, `${outside}-old`);
    fs.renameSync(next, outside);
    await (await editor.output("b", "stale")).getByText("background.csv changed").waitFor();
    await runAll();
  });

  it("says what failed and what that blocked, until the file is mended", async () => {
    fs.writeFileSync(at("nan.csv"), "x,w\n1,1\n2,nan\n");
    await open(notebookOf("sample: a\nfile: nan.csv\nweight: w", `parameters: {events: 12}\n---\n${COUNTING}`));
    await runAll();
    await editor.output("a", "failed");
    await (await editor.output("search", "blocked")).getByText('"a" has a problem').waitFor();
    fs.writeFileSync(at("nan.csv"), "x,w\n1,1\n2,1\n");
    await until("no output", async () => (await agrees(editor, name)).cells.length === 0);
    await editor.problemCount(0);
  });

  it("says in the cell that a missing cross-section blocks the run", async () => {
    const samples = "sample: sig\nfile: signal.csv\ncross_section: 1 fb\n---\nsample: bkg\nfile: background.csv";
    const analysis =
      "classifier: bdt\nsignal: sig\nbackground: bkg\nfeatures: [pt]\n---\nlikelihood: search\nclassifier: bdt";
    await open(notebookOf(`parameters: {luminosity: 1 /fb}\n---\n${samples}`, analysis, LIMIT_OF_COUNTS));
    const { cells } = await runAll();
    assert.match(cells.find((card) => card.name === "mu").note, /cross.section/);
  });

  it("keeps the points of a stopped scan in view", async () => {
    await open(SLOW_SCAN);
    // With one point stored, the other two are computed in their order.
    await editor.select("reach", "new");
    await promisify(execFile)(process.execPath, [CLI, "run", at(name), "mu", "--set", "events=100"]);
    await editor.selectText(/^()scan:/);
    await editor.page.keyboard.press("Shift+Enter");
    await (await editor.output("reach", "running")).getByText(/2 of 3 points/).waitFor();
    await editor.toolbar("Interrupt");
    const scan = await editor.output("reach", "unfinished");
    await scan.getByText("2 of 3 points done").waitFor();
    await drawn(scan);
    await editor.reload();
    // VS Code saves its open tabs only now and then, so it may come back with an earlier one.
    await editor.openNotebook(name);
    await drawn(await editor.output("reach", "unfinished"));
  });
});
