// A 64 + 64 network in two folds, with held-out scores. scikit-learn trains until its loss levels off, and the others
// get as many epochs as they need to reach that loss.
import { execFileSync } from "node:child_process";
import path from "node:path";

const EVENTS = Number(process.env.MLL_BENCH_NETWORK_EVENTS ?? 1_000_000);
const MOST_EPOCHS = 16;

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

function runMll(bench, stem, epochs) {
  const features = Array.from({ length: 10 }, (_, index) => `x${index + 1}`);
  const training = { method: "network", layers: [64, 64], folds: 2, epochs };
  const cards = [
    ...["signal", "background"].map((role) => ({ sample: role, file: `${stem}-${role}.parquet` })),
    { classifier: "network", signal: "signal", background: "background", features, ...training },
  ];
  const { seconds } = bench.mll(cards.map((card) => JSON.stringify(card)).join("\n---\n"));
  return { epochs, seconds, loss: lossOfMll(bench) };
}

export default async function* measure(bench) {
  const stem = `network-${EVENTS}`;
  const tfjs = process.env.MLL_TFJS_NODE ?? execFileSync(path.join(bench.root, ".ci/tfjs-node.sh")).toString().trim();
  bench.python("network.py", "make", stem, EVENTS);
  const sklearn = { name: "scikit-learn", ...bench.python("network.py", "sklearn", stem) };
  const goal = sklearn.output.loss;
  const native = { name: "tfjs-node", ...bench.node("network.js", tfjs, stem, goal, sklearn.seconds) };
  const peer = native.seconds < sklearn.seconds ? native : sklearn;
  let ours = runMll(bench, stem, 1);
  while (ours.loss > goal && ours.epochs < MOST_EPOCHS) ours = runMll(bench, stem, 2 * ours.epochs);
  yield {
    work: `Network of 64 + 64 units, ${EVENTS.toLocaleString("en-US")} × 10, two folds`,
    peer: peer.name,
    peerSeconds: peer.seconds,
    seconds: ours.seconds,
    goal: 2,
    quality: `held-out loss ${ours.loss.toFixed(4)} (epochs: ${ours.epochs}) against ${peer.output.loss.toFixed(4)}`,
    equal: ours.loss <= goal,
  };
}
