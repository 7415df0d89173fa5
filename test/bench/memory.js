// The peak memory of many weight systematics and of many histograms. Usage: node test/bench/memory.js
import { bench } from "./harness.js";

const MOST_MEGABYTES = 450;

const sample = (name, events, mean, expected) =>
  `{sample: ${name}, generate: {events: ${events}, gaussian: {mean: ${mean}, dim: 4}}, yield: ${expected}}`;
const tilts = Array.from({ length: 100 }, (_, at) => `${(0.02 * Math.sin(at + 1)).toFixed(5)} * x${1 + (at % 4)}`);
const search = (systematics) => [
  sample("s", 100_000, 0.5, 300),
  sample("b", 1_000_000, 0, 20_000),
  "{classifier: c, signal: s, background: b, method: trees}",
  `{likelihood: l, classifier: c, systematics: {${systematics}}}`,
  "{limit: mu, likelihood: l, method: asymptotic}",
];

const CASES = {
  "100 weight systematics on 1M events": search(
    tilts.map((tilt, at) => `n${at}: {samples: b, factor: {up: 1 + ${tilt}, down: 1 - ${tilt}}}`),
  ),
  "100 replicas of 1M events": search(`pdf: {samples: b, replicas: [${tilts.map((tilt) => `1 + ${tilt}`)}]}`),
  "30 histograms of 5M events": [
    sample("b", 5_000_000, 0, 20_000),
    ...tilts.slice(0, 30).map((tilt, at) => `{histogram: h${at}, of: x1 + ${tilt}, background: b}`),
  ],
};

console.log("| Work | Seconds | Peak memory, MB |\n| --- | --- | --- |");
for (const [work, cards] of Object.entries(CASES)) {
  const { seconds, usage } = bench.mll(cards.join("\n---\n"), { once: true });
  const megabytes = Math.round(usage.peakMb);
  console.log(`| ${work} | ${seconds.toFixed(1)} | ${megabytes} |`);
  if (!(megabytes < MOST_MEGABYTES)) process.exitCode = 1;
}
