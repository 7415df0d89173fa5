import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, describe, it } from "mocha";
import { until } from "../../support/until.cjs";
import { ENDLESS, SCAN } from "../fixtures.cjs";
import { shared, useWindow, wantSlurm } from "../harness.js";
import { drawn } from "../workbench.js";

wantSlurm();

describe("a new user", function () {
  // Each step starts where the last one ended.
  this.bail(true);
  const editor = useWindow("user", { "endless.mll": ENDLESS, "farm.mll": SCAN });
  const { folder } = editor;
  const violations = [];
  const limitIn = async (locator) => Number(/μ < ([\d.]+)/.exec(await locator.first().innerText())[1]);
  let page;
  let panel;
  let firstLimit;

  before(() => {
    page = editor.page;
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  });

  it("gets from two files to a limit with the wizard", async () => {
    await editor.command("MLL: New Analysis from Files");
    await editor.pick("signal files", "signal.csv");
    await editor.accept("signal files");
    await editor.accept("background files", "background");
    await editor.prompt("features");
    await page.locator(".quick-input-count", { hasText: "2 Selected" }).waitFor();
    await editor.row("looks like a label").waitFor();
    await editor.accept("features");
    await editor.accept("signal rate", "0.05 fb");
    await editor.accept("background rate", "20000");
    await editor.accept("luminosity");
    panel = await editor.sidePanel();
    firstLimit = await limitIn(await editor.select("upper_limit"));
    assert.ok(firstLimit > 0.1 && firstLimit < 2, `150 over 20,000 events gave μ < ${firstLimit}`);
    assert.match(fs.readFileSync(path.join(folder, "analysis.mll"), "utf8"), /features: \[pt, eta\]/);
  });

  it("finds drawn plots in the cell, the side panel and the plot panel", async () => {
    await drawn(await editor.select("score"));
    const output = await editor.output("score");
    await drawn(output);
    await output.getByTitle("Open plot in panel").first().dispatchEvent("click");
    await drawn(await editor.plotPanel());
  });

  it("reads a tooltip, zooms from the keyboard and makes the axis logarithmic", async () => {
    const figure = await editor.plotPanel();
    const canvas = figure.locator(".mll-canvas");
    const changes = async (action) => {
      const before = await canvas.textContent();
      await action();
      await until("other labels on the axes", async () => (await canvas.textContent()) !== before);
    };
    await canvas.locator('.mark-symbol path[opacity="0"]').last().hover({ force: true });
    await (await editor.frameWith(".mll-plot-panel")).locator("#mll-tooltip.visible").waitFor();
    await changes(() => canvas.press("+"));
    await changes(() => figure.locator("vscode-checkbox").press("Space"));
    await page.locator(".tab", { hasText: "score:" }).locator(".codicon-close").click();
  });

  it("moves the sliders, writes their values, and compares the results", async () => {
    const pin = panel.getByTitle("Pin this result");
    await editor.select("upper_limit");
    await pin.click();
    const luminosity = panel.getByRole("slider", { name: "Luminosity" });
    for (let step = 0; step < 6; step++) await luminosity.press("ArrowRight");
    await panel.locator("output", { hasText: "12,000 fb⁻¹" }).waitFor();
    // A limit falls as 1/√L with much background and as 1/L with none.
    const hasFallen = (limit) => limit / firstLimit > 1 / 4 && limit / firstLimit < 1 / Math.sqrt(3.5);
    const explored = panel.locator('.mll-explored[aria-busy="false"] dd').first();
    await until("the sliders' limit to fall", async () => hasFallen(Number.parseFloat(await explored.innerText())));
    await drawn(panel.locator(".mll-sliders"));
    await panel.getByText("Write to Notebook").click();
    await until("the notebook's limit to fall", async () =>
      hasFallen(await limitIn(panel.locator('.mll-card[data-state="fresh"]'))),
    );
    await pin.click();
    await panel.locator(".mll-pins th", { hasText: "B / A" }).waitFor();
    await drawn(panel.locator(".mll-pins"));
    await editor.select("signal");
    await editor.line(/luminosity:\s12000\s\/fb/).waitFor();
  });

  it("completes a column, sees the result go stale, and undoes that", async () => {
    await editor.select("score");
    await editor.line(/features:/).click();
    await page.keyboard.press("End");
    for (const _character of "eta]") await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Control+Space");
    await page.getByRole("option", { name: "event, number" }).click();
    await (await editor.output("score", "stale")).getByText("its card was edited").waitFor();
    await panel.locator('li[data-card="upper_limit"] .mll-stale').waitFor();
    await page.keyboard.press("Control+z");
    await panel.locator('li[data-card="upper_limit"] .mll-fresh').waitFor();
  });

  it("exports a figure and a report", async () => {
    const saved = async (name) => {
      await editor.accept("Export", path.join(folder, name));
      return until(name, () => fs.readFileSync(path.join(folder, name), "latin1"));
    };
    await (await editor.select("upper_limit")).getByTitle("Export this figure").first().click();
    await editor.pick("Export as", "PDF");
    await editor.suggests(".pdf");
    assert.match(await saved("figure.pdf"), /^%PDF/);
    await editor.toolbar("Export");
    await editor.pick("Export", "HTML report");
    await editor.suggests("analysis.html");
    assert.match(await saved("report.html"), /upper_limit.*<svg/s);
  });

  it("has the results back after Save As, and after reloading the window", async () => {
    await editor.command("File: Save As");
    await editor.suggests("analysis.mll");
    await editor.accept("Save As", path.join(folder, "copy.mll"));
    await page.locator(".tab.active:not(.dirty)", { hasText: "copy.mll" }).waitFor();
    await until("the copied results", () => fs.readdirSync(path.join(folder, "copy.mll.results")).length > 5);
    await editor.reload();
    await editor.command("MLL: Show Results");
    await editor.openFile("copy.mll");
    panel = await editor.sidePanel();
    await editor.select("score");
    await drawn(await editor.output("score"));
  });

  it("sees the plots follow the theme", async () => {
    const canvas = (await editor.output("score")).locator(".mll-canvas").first();
    await editor.useTheme("Dark High Contrast");
    await canvas.locator('text[fill="#ffffff"]').first().waitFor();
  });

  it("watches a live learning curve, and stops the training", async () => {
    await editor.openFile("endless.mll");
    await editor.runAll("slow");
    await drawn(await editor.output("slow", "running"));
    await editor.toolbar("Interrupt");
    await panel.locator('li[data-card="slow"] .mll-new').waitFor();
  });

  it("sends a scan to Slurm, and sees it drawn when the jobs end", async function () {
    if (!shared.slurm) this.skip();
    await editor.openFile("farm.mll");
    await panel.locator('li[data-card="reach"]').waitFor();
    await editor.command("MLL: Submit");
    await editor.pick("to slurm", "Submit");
    await page.locator(".notification-list-item-message", { hasText: "Points submitted: 3" }).waitFor();
    await drawn(await editor.select("reach"));
  });

  it("runs the Z′ example to its limit", async () => {
    await editor.runZprime();
    const limit = await limitIn(await editor.select("mu95"));
    assert.ok(limit > 0.22 && limit < 0.29, `μ < ${limit}`);
    await drawn(await editor.output("search"));
  });

  it("has met no breach of a content security policy", () => assert.deepEqual(violations, []));
});
