const fs = require("node:fs");
const path = require("node:path");

/** A table of events whose `pt` is the harder the larger `shift` is. */
function eventsCsv(shift, label) {
  const rows = Array.from({ length: 2000 }, (_, row) => {
    const pt = 100 + 30 * (shift + Math.sin(1.7 * row) + Math.sin(0.31 * row + label));
    return [row, pt.toFixed(2), (2 * Math.cos(2.3 * row)).toFixed(3), label].join(",");
  });
  return ["event,pt,eta,label", ...rows, ""].join("\n");
}

const notebookOf = (...cells) => `# Test\n\n${cells.map((cell) => `\`\`\`mll\n${cell}\n\`\`\`\n`).join("\n")}`;

const SAMPLES = "sample: sig\nfile: signal.csv\nyield: 100\n---\nsample: bkg\nfile: background.csv\nyield: 10000";
const CLASSIFIER = "classifier: bdt\nsignal: sig\nbackground: bkg\nfeatures: [pt, eta]\nmethod: trees";
const LIMIT = "likelihood: search\nclassifier: bdt\n---\nlimit: mu\nlikelihood: search\nmethod: asymptotic";
const ANALYSIS = notebookOf(SAMPLES, CLASSIFIER, LIMIT);

/** Each simulated background event stands for 500, so the limit's headline ends with what the simulation supports. */
const SCARCE_SIMULATION = ANALYSIS.replace("yield: 10000", "yield: 1000000");

/** It lasts for many minutes on any machine. */
const ENDLESS_TRAINING = "method: trees\ntrees: 100000\nlearning_rate: 0.001\nearly_stopping: false";
const ENDLESS_CARDS = [
  `classifier: slow\nsignal: a\nbackground: b\n${ENDLESS_TRAINING}`,
  "sample: a\ngenerate: {events: 50000, gaussian: {mean: 0.3, dim: 10}}",
  "sample: b\ngenerate: {events: 50000, gaussian: {mean: 0, dim: 10}}",
].join("\n---\n");
const ENDLESS = notebookOf(ENDLESS_CARDS);

/** It needs the parameter `events`. */
const COUNTING = "likelihood: search\ncounts: {signal: [$events], background: [50]}";
const LIMIT_OF_COUNTS = "limit: mu\nlikelihood: search\nmethod: asymptotic";

const SCAN = notebookOf(
  "parameters: {events: 10}\n---\nlikelihood: l\ncounts: {signal: [$events], background: [100]}",
  "limit: mu\nlikelihood: l\n---\nscan: reach\nof: mu\nover: {events: [10, 20, 40]}",
);

/** Makes a folder with a signal file, a background file and any others. */
function makeWorkspace(folder, files = {}) {
  fs.mkdirSync(folder, { recursive: true });
  const all = { "signal.csv": eventsCsv(1, 1), "background.csv": eventsCsv(0, 0), ...files };
  for (const [name, text] of Object.entries(all)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}

module.exports = {
  ANALYSIS,
  CLASSIFIER,
  COUNTING,
  ENDLESS,
  ENDLESS_CARDS,
  LIMIT_OF_COUNTS,
  SAMPLES,
  SCAN,
  SCARCE_SIMULATION,
  eventsCsv,
  makeWorkspace,
  notebookOf,
};
