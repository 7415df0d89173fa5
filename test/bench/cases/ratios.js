// A decomposed ratio and 200 fits, on the ten-dimensional mixture of examples/mixture-10d.mll.
import fs from "node:fs";
import path from "node:path";
import { parseAllDocuments } from "yaml";

const EVENTS = Number(process.env.MLL_BENCH_RATIO_EVENTS ?? 200_000);
const design = { share: 0.05, events: 1000, experiments: 200 };

/** Each component's Gaussians, with the covariances written out. */
function readComponents(root) {
  const [, cell] = /```mll\n(.*?)```/s.exec(fs.readFileSync(path.join(root, "examples/mixture-10d.mll"), "utf8"));
  const [{ parameters }, ...cards] = parseAllDocuments(cell).map((card) => card.toJS());
  const fill = (_, value) => (typeof value === "string" ? parameters[value.slice(1)] : value);
  return cards.filter((card) => card.sample).map((card) => JSON.parse(JSON.stringify(card.generate.mixture, fill)));
}

export default async function* measure(bench) {
  const components = readComponents(bench.root);
  const { share: c, events, experiments } = design;
  const order = JSON.stringify({ ...design, components, simulated: EVENTS });
  bench.python("ratios.py", "make", order);
  const peer = bench.python("ratios.py", "fit", order);
  const features = Array.from({ length: 10 }, (_, index) => `x${index + 1}`);
  const show = ({ auc, mean, spread }) => `AUC ${auc.toFixed(4)}, c = ${mean.toFixed(4)} ± ${spread.toFixed(4)}`;
  const weights = { f0: "c", f1: "0.3 * (1 - c)", f2: "0.7 * (1 - c)" };
  const cards = [
    ...components.map((_, index) => ({ sample: `f${index}`, file: `ratios-${index}.parquet` })),
    { mixture: "mix", components: weights, free: { c: [-0.2, 1] }, features },
    { ratio: "r", mixture: "mix", numerator: { c }, denominator: { c: 0 }, signal: "f0", direct: false },
    { fit: "f", mixture: "mix", truth: { c }, events, experiments },
  ];
  const { seconds, results } = bench.mll(cards.map((card) => JSON.stringify(card)).join("\n---\n"));
  const ours = { auc: results.r.auc.decomposed, mean: results.f.mean.c, spread: results.f.spread.c };
  // Each spread is known to 5%, and each AUC to 0.0005.
  const isAsGood = ours.auc > peer.output.auc - 0.002 && ours.spread < 1.2 * peer.output.spread;
  yield {
    work: "Decomposed ratio and 200 fits, 10-D mixture",
    peer: "scikit-learn networks, numpy and scipy",
    peerSeconds: peer.seconds,
    seconds,
    goal: 3,
    quality: `${show(ours)}; peer ${show(peer.output)}`,
    equal:
      isAsGood && Math.abs(results.f.bias.c) < 4 * Math.hypot(results.f.bias_error.c, results.f.error.calibration.c),
  };
}
