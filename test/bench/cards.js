// Times every kind of card and export, on the command line and in the packaged extension in code-server.
// Usage: npm run package && node test/bench/cards.js [WORDS OF A TITLE]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findCodeServer, startCodeServer, VSIX } from "../editor/code-server.js";
import { launchBrowser, Workbench } from "../editor/workbench.js";
import { WORKLOADS } from "./workloads.js";

const CLI = path.join(import.meta.dirname, "../../dist/node/cli.js");
const FIGURE_ROWS = { pdf: "PDF", svg: "SVG", png: "PNG", csv: "CSV", "vl.json": "Vega-Lite" };
/** The rows to pick in the editor, the cards to name on the command line, and the file. */
const EXPORTS = [
  [["HTML report"], [], "report.html"],
  [["Results and provenance"], [], "results.json"],
  [["LaTeX tables"], [], "tables.tex"],
  [["HEPData submission"], [], "hepdata.zip"],
  ...Object.keys(FIGURE_ROWS).map((ending) => [
    ["ROC", FIGURE_ROWS[ending]],
    ["c", "--figure", "roc"],
    `roc.${ending}`,
  ]),
  [["Trained classifier"], ["c"], "model.mllmodel"],
  [["Scored events"], ["c"], "scored.parquet"],
  [["pyhf workspace"], ["l"], "workspace.pyhf.json"],
];

// Node.js would read extra certificates at every start.
const { NODE_EXTRA_CA_CERTS: _certificates, ...env } = process.env;
const home = fs.mkdtempSync(path.join(os.tmpdir(), "mll-cards-"));

async function seconds(work) {
  const start = performance.now();
  await work();
  return ((performance.now() - start) / 1000).toFixed(2);
}

/** A folder of its own with the notebook, so that nothing is stored yet. */
function folderWith(text) {
  const folder = fs.mkdtempSync(path.join(home, "work-"));
  fs.writeFileSync(path.join(folder, "case.mll"), text);
  return folder;
}

async function onCommandLine({ text, exports }) {
  const options = { cwd: folderWith(text), env, stdio: "pipe", maxBuffer: 2 ** 29 };
  const mll = (...args) => seconds(() => execFileSync(process.execPath, [CLI, ...args], options));
  const times = [await mll("run", "case.mll")];
  for (const [, cards, file] of exports ? EXPORTS : [])
    times.push(await mll("export", "case.mll", ...cards, "--to", file));
  return times;
}

/** From Run All until the side panel shows every card as up to date, and from Enter until an export is there. */
async function inNotebook({ text, exports }, browser) {
  const folder = folderWith(text);
  const server = await startCodeServer(findCodeServer(), home, [VSIX]);
  const editor = await new Workbench(folder).open({ browser, url: server.url });
  try {
    await editor.command("MLL: Show Results");
    await editor.openFile("case.mll");
    const cards = (await editor.sidePanel()).locator("li[data-card]");
    await cards.first().waitFor();
    await editor.page.waitForTimeout(3000);
    await editor.toolbar("Run All");
    const times = [await seconds(() => cards.first().evaluate(untilAllFresh, undefined, { timeout: 0 }))];
    for (const [[what, format], , name] of exports ? EXPORTS : []) {
      const file = path.join(folder, name);
      await editor.toolbar("Export");
      await editor.pick("Export", what);
      if (format) await editor.pick("Export as", format);
      await editor.suggests(path.extname(name));
      await editor.accept("Export", file);
      times.push(await seconds(() => appearance(file)));
    }
    return times;
  } finally {
    await editor.page.context().close();
    await server.stop();
  }
}

/** Runs in the side panel. */
async function untilAllFresh({ ownerDocument }) {
  const isDone = () =>
    [...ownerDocument.querySelectorAll("li[data-card]")].every((card) => card.querySelector(".mll-fresh"));
  while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 20));
}

async function appearance(file) {
  while (!fs.existsSync(file)) await new Promise((resolve) => setTimeout(resolve, 10));
}

console.log("| Work | Command line, s | Notebook, s |\n| --- | --- | --- |");
const browser = await launchBrowser();
try {
  for (const [title, workload] of Object.entries(WORKLOADS)) {
    if (!title.includes(process.argv.slice(2).join(" "))) continue;
    const [outside, inside] = [await onCommandLine(workload), await inNotebook(workload, browser)];
    const names = [title, ...EXPORTS.map(([, , file]) => `… ${file}`)];
    for (const [row, time] of outside.entries()) console.log(`| ${names[row]} | ${time} | ${inside[row]} |`);
  }
} finally {
  await browser.close();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
