// Notebooks that strain one thing each, and between them hold every kind of card.
import fs from "node:fs";
import path from "node:path";

const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
const notebookOf = (cards) => cards.map((card) => `\`\`\`mll\n${JSON.stringify(card)}\n\`\`\`\n`).join("\n");
const gaussian = (sample, events, mean, dim, more) => ({
  sample,
  generate: { events, gaussian: { mean, dim } },
  ...more,
});

function search({ events = 1e5, dim = 4, mean = 0.3, yields = [300, 20_000], training = {}, systematics }) {
  return [
    gaussian("s", events, mean, dim, { yield: yields[0] }),
    gaussian("b", events, -mean, dim, { yield: yields[1] }),
    { histogram: "h", of: "x1", signal: "s", background: "b" },
    { classifier: "c", signal: "s", background: "b", ...training },
    { likelihood: "l", classifier: "c", systematics },
    { significance: "z", likelihood: "l" },
    { limit: "mu", likelihood: "l" },
  ];
}

/** Rates, factors on the weights and shifts of a feature, in turn. */
function systematicsOf(count) {
  const kinds = [
    (index) => ({ rate: `${1 + (index % 4)}%`, samples: "background" }),
    (index, x) => ({ factor: { up: `1 + 0.01 * sin(${index / 10} * ${x})` } }),
    (index, x) => ({ shift: { up: { [x]: `${x} * ${1 + index / 5000}` } } }),
  ];
  return Object.fromEntries(listOf(count, (index) => [`n${index}`, kinds[index % 3](index, `x${1 + (index % 4)}`)]));
}

const steps = (from, factor, count) => (count > 1 ? { from, to: factor * from, steps: count } : [from]);

const scan = (mean, signal, background, counts = [20, 20]) => [
  { parameters: { S: signal, B: background } },
  ...search({ mean, yields: ["$S", "$B"] }),
  {
    scan: "plane",
    of: "mu",
    over: { S: steps(signal, 10, counts[0]), B: steps(background, 25, counts[1]) },
  },
];

function mixture(count, events) {
  const weights = listOf(count, (index) => [`f${index}`, ["a", "b"][index] ?? `(1 - a - b) / ${count - 2}`]);
  return [
    ...listOf(count, (index) =>
      gaussian(`f${index}`, events, [index % 2.5, (1.5 * index) % 2, index / 5, index % 2], 4),
    ),
    { mixture: "mix", components: Object.fromEntries(weights), free: { a: [0, 0.5], b: [0, 0.5] } },
    { ratio: "r", mixture: "mix", numerator: { a: 0.2, b: 0.1 }, denominator: { a: 0.1, b: 0.1 } },
    { fit: "f", mixture: "mix", truth: { a: 0.1, b: 0.1 }, events: 5000, experiments: 200 },
  ];
}

const example = (name) => fs.readFileSync(path.join(import.meta.dirname, `../../examples/${name}.mll`), "utf8");

/** By title. Those marked `exports` have their exports timed too. */
export const WORKLOADS = {
  "A search, 20,000 events": { text: notebookOf(search({ events: 1e4 })), exports: true },
  "A search, 4M events": { text: notebookOf(search({ events: 2e6 })), exports: true },
  "200 features": { text: notebookOf(search({ events: 5e4, dim: 200, mean: 0.05 })) },
  "200 features, `method: trees`": {
    text: notebookOf(search({ events: 5e4, dim: 200, mean: 0.05, training: { method: "trees" } })),
  },
  "100 systematics": { text: notebookOf(search({ systematics: systematicsOf(100) })) },
  "30 systematics, by toys": {
    text: notebookOf(search({ mean: 0.9, yields: [10, 200], systematics: systematicsOf(30) })),
  },
  "400 limits, large counts": { text: notebookOf(scan(0.3, 40, 2000)) },
  "400 limits, few counts": { text: notebookOf(scan(0.8, 2, 20)) },
  "50 limits, few counts": { text: notebookOf(scan(0.8, 2, 20, [1, 50])) },
  "A mixture of 3, 15,000 events": { text: notebookOf(mixture(3, 5000)) },
  "A mixture of 12, 600,000 events": { text: notebookOf(mixture(12, 5e4)) },
  "A morphing of 15 samples": { text: example("morphing-two-couplings") },
};
