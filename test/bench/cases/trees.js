// 100 trees of depth 5 on all the events, and then their scores, beside XGBoost and LightGBM.
const SHAPES = [
  { events: 1_000_000, features: 10, spread: 0, goal: 3.5 },
  { events: 100_000, features: 30, spread: 0.7 },
  { events: 5_000_000, features: 6, spread: 0 },
  { events: 100_000, features: 200, spread: 0, goal: 2.5 },
];
const PEERS = { xgboost: "XGBoost hist", lightgbm: "LightGBM" };

/** Sample cards for the files that peers/trees.py makes. `spread` is that of the logarithm of the weights. */
function sampleCards(stem, spread) {
  const card = (role) => `sample: ${role}\nfile: ${stem}-${role}.parquet\n${spread ? "weight: w\n" : ""}---`;
  return `${card("signal")}\n${card("background")}`;
}

export default async function* (bench) {
  for (const { events, features, spread, goal = 2 } of SHAPES) {
    const stem = `trees-${events}x${features}`;
    bench.python("trees.py", "make", stem, events, features, spread);
    const runs = Object.entries(PEERS).map(([task, name]) => ({ name, ...bench.python("trees.py", task, stem) }));
    const peer = runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
    const { seconds, results } = bench.mll(`
${sampleCards(stem, spread)}
classifier: trees
signal: signal
background: background
features: [${Array.from({ length: features }, (_, index) => `x${index + 1}`)}]
method: trees
folds: 1
trees: 100
depth: 5
learning_rate: 0.1
early_stopping: false`);
    const loss = results.trees.curves[0].training.at(-1);
    yield {
      work: `Trees, ${events.toLocaleString("en-US")} × ${features}${spread ? ", weighted" : ""}`,
      peer: peer.name,
      peerSeconds: peer.seconds,
      seconds,
      goal,
      quality: `loss ${loss.toFixed(4)} against ${peer.output.loss.toFixed(4)}`,
      equal: loss < 1.003 * peer.output.loss,
    };
  }
}
