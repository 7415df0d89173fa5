// A 64 + 64 network in two folds, with held-out scores. The peers are told MLL's loss, and stop once they are near it.
import { execFileSync } from "node:child_process";
import path from "node:path";

const EVENTS = Number(process.env.MLL_BENCH_NETWORK_EVENTS ?? 1_000_000);
/** Two losses are equal if within this share of each other. */
const TOLERANCE = 0.005;

/** The held-out cross-entropy of the classifier that was run last. */
function lossOfMll(bench) {
  const command = [
    path.join(bench.root, "dist/node/cli.js"),
    "export",
    "case.mll",
    "network",
    "--to",
    "scored.parquet",
  ];
  execFileSync(process.execPath, command, { cwd: bench.folder, stdio: "pipe" });
  return bench.python("network.py", "loss", "scored.parquet").output.loss;
}

export default async function* measure(bench) {
  const stem = `network-${EVENTS}`;
  const tfjs = process.env.MLL_TFJS_NODE ?? execFileSync(path.join(bench.root, ".ci/tfjs-node.sh")).toString().trim();
  bench.python("network.py", "make", stem, EVENTS);
  const features = Array.from({ length: 10 }, (_, index) => `x${index + 1}`);
  const cards = [
    ...["signal", "background"].map((role) => ({ sample: role, file: `${stem}-${role}.parquet` })),
    {
      classifier: "network",
      signal: "signal",
      background: "background",
      features,
      method: "network",
      layers: [64, 64],
      folds: 2,
    },
  ];
  const { seconds } = bench.mll(cards.map((card) => JSON.stringify(card)).join("\n---\n"));
  const loss = lossOfMll(bench);
  const goal = loss * (1 + TOLERANCE);
  const sklearn = { name: "scikit-learn", ...bench.python("network.py", "sklearn", stem, goal) };
  const native = { name: "tfjs-node", ...bench.node("network.js", tfjs, stem, goal, sklearn.seconds) };
  const peer = native.seconds < sklearn.seconds ? native : sklearn;
  yield {
    work: `Network of 64 + 64 units, ${EVENTS.toLocaleString("en-US")} × 10, two folds`,
    peer: peer.name,
    peerSeconds: peer.seconds,
    seconds,
    goal: 2,
    quality: `held-out loss ${loss.toFixed(4)} against ${peer.output.loss.toFixed(4)}`,
    equal: loss < peer.output.loss * (1 + TOLERANCE),
  };
}
