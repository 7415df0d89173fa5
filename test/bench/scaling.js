// Time and peak memory of a whole analysis from Parquet files, against the events and the threads.
import { bench } from "./harness.js";

const FEATURES = 6;

const cardsFor = (stem, method) => [
  { sample: "signal", file: `${stem}-signal.parquet`, yield: 500 },
  { sample: "background", file: `${stem}-background.parquet`, yield: 50_000 },
  {
    classifier: "model",
    signal: "signal",
    background: "background",
    features: Array.from({ length: FEATURES }, (_, index) => `x${index + 1}`),
    ...(method === "trees" ? { method, trees: 100, early_stopping: false } : { method }),
  },
  { likelihood: "search", classifier: "model" },
  { limit: "mu", likelihood: "search" },
];

console.log(
  "| Method | Events | Threads | Seconds | Peak, MB | 3 × columns + 300, MB |\n| --- | --- | --- | --- | --- | --- |",
);
for (const method of ["auto", "trees"]) {
  for (const [events, threads] of [
    [1e6, 1],
    [1e6, 2],
    [1e7, 2],
  ]) {
    const stem = `trees-${events}x${FEATURES}`;
    bench.python("trees.py", "make", stem, events, FEATURES, 0);
    const cards = cardsFor(stem, method)
      .map((card) => JSON.stringify(card))
      .join("\n---\n");
    const { seconds, usage } = bench.mll(cards, { args: ["--threads", String(threads)] });
    const peak = Math.round(usage.peakMb);
    const budget = (3 * 4 * FEATURES * events) / 1e6 + 300;
    console.log(
      `| ${[method, events.toLocaleString("en-US"), threads, seconds.toFixed(1), peak, budget].join(" | ")} |`,
    );
  }
}
