// A limit from 100M events, beside that from the true likelihood ratio of the same events. It writes 4 GB of files.
import { bench } from "./harness.js";

const FILES = { signal: 2, background: 18 };
const FEATURES = Array.from({ length: 10 }, (_, index) => `x${index + 1}`);
const YIELDS = { signal: 500, background: 50_000 };

for (const [role, files] of Object.entries(FILES)) bench.python("large.py", role, files);
console.log(
  "| Score | Seconds | Processor seconds | Peak, MB | Serial | Expected limit |\n| --- | --- | --- | --- | --- | --- |",
);
// The classes are unit Gaussians at +0.3 and −0.3, so their log-likelihood ratio is 0.6 Σx.
const SCORES = { Learned: { features: FEATURES }, "The true ratio": { score: `0.6 * (${FEATURES.join(" + ")})` } };
for (const [name, keys] of Object.entries(SCORES)) {
  const cards = [
    ...Object.keys(FILES).map((role) => ({ sample: role, file: `large-${role}-*.parquet`, yield: YIELDS[role] })),
    { classifier: "model", signal: "signal", background: "background", ...keys },
    { likelihood: "search", classifier: "model" },
    { limit: "mu", likelihood: "search" },
  ];
  const { seconds, usage, results } = bench.mll(cards.map((card) => JSON.stringify(card)).join("\n---\n"), {
    once: true,
  });
  const sizes = [seconds, usage.processorSeconds, usage.peakMb].map(Math.round);
  console.log(
    `| ${[name, ...sizes, `${Math.round(100 * usage.serial)}%`, results.mu.expected[2].toFixed(4)].join(" | ")} |`,
  );
}
