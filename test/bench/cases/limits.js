// CLs limits of a workspace with 30 bins and 33 parameters, beside pyhf.
import fs from "node:fs";
import path from "node:path";

const BINS = 30;
const TOYS = 20_000;
/** Under each of the two hypotheses. */
const PEER_TOYS = 15;

const bins = (value) => Array.from({ length: BINS }, (_, bin) => value(bin / BINS, bin));
const background = bins((x) => 20 + 300 * Math.exp(-4 * x));
const scaled = (by) => bins((x, bin) => background[bin] * by(x));
const mu = { name: "mu", type: "normfactor", data: null };
const signal = { name: "signal", data: bins((x) => 6 * Math.exp(-(((x - 0.6) / 0.15) ** 2))), modifiers: [mu] };
const rate = (name, size) => ({ name, type: "normsys", data: { hi: 1 + size, lo: 1 - size } });
const shape = (name, change) => ({
  name,
  type: "histosys",
  data: { hi_data: scaled((x) => 1 + change(x)), lo_data: scaled((x) => 1 - 0.8 * change(x)) },
});

const workspace = (modifiers) => ({
  version: "1.0.0",
  channels: [{ name: "search", samples: [signal, { name: "background", data: background, modifiers }] }],
  observations: [
    { name: "search", data: background.map((b, bin) => Math.round(b + Math.sqrt(b) * Math.sin(7 * bin))) },
  ],
  measurements: [{ name: "search", config: { poi: "mu", parameters: [] } }],
});

/** MLL solves per-bin factors in closed form, so a model whose parameters all act on every bin is timed too. */
const MODELS = {
  "a factor for each bin, a rate and a shape": workspace([
    { name: "simulation", type: "shapesys", data: scaled(() => 0.06) },
    rate("rate", 0.05),
    shape("tilt", (x) => 0.1 * (x - 0.3)),
  ]),
  "two rates and 30 shapes": workspace([
    rate("rate", 0.05),
    rate("luminosity", 0.02),
    ...bins((_, k) => shape(`shape_${k}`, (x) => 0.015 * Math.cos((k + 1) * Math.PI * x))),
  ]),
};

const cards = (settings) => `likelihood: l\nworkspace: workspace.json\n---\nlimit: mu\nlikelihood: l\n${settings}`;
const gap = (ours, theirs) => Math.abs(ours / theirs - 1);
const largestGap = (ours, theirs, bands) =>
  Math.max(
    gap(ours.observed, theirs.observed),
    ...bands.map((band) => gap(ours.expected[band], theirs.expected[band])),
  );
const percent = (share) => `${(100 * share).toPrecision(2)}%`;

export default async function* measure(bench) {
  for (const [parameters, model] of Object.entries(MODELS)) {
    fs.writeFileSync(path.join(bench.folder, "workspace.json"), JSON.stringify(model));
    const peer = bench.python("limits.py", "limit", "workspace.json");
    const formulae = bench.mll(cards("method: asymptotic"));
    const formulaGap = largestGap(formulae.results.mu, peer.output, [0, 1, 2, 3, 4]);
    yield {
      work: `Asymptotic CLs limit with bands, 30 bins and 33 parameters (${parameters})`,
      peer: "pyhf",
      peerSeconds: peer.seconds,
      seconds: formulae.seconds,
      goal: 20,
      quality: `limits differ by ${percent(formulaGap)}`,
      equal: formulaGap < 0.002,
    };

    // pyhf's start-up is left out, and it fits each toy at one μ. MLL's whole process fits each at every μ of a limit.
    const peerToys = bench.python("limits.py", "toys", "workspace.json", peer.output.observed, PEER_TOYS);
    const toys = bench.mll(cards(`method: toys\ntoys: ${TOYS}`));
    // pyhf would need hours for a limit by toys. Its formulae check the median fairly, but not the outer bands.
    const toyGap = largestGap(toys.results.mu, peer.output, [2]);
    yield {
      work: "1,000 profiled toys of that model, each serving a whole limit in MLL and one μ in pyhf",
      peer: "pyhf",
      peerSeconds: (1000 * peerToys.output.seconds) / (2 * PEER_TOYS),
      seconds: (1000 * toys.seconds) / TOYS,
      goal: 200,
      quality: `median and observed limits within ${percent(toyGap)} of pyhf's asymptotic ones`,
      equal: toyGap < 0.03,
    };
  }
}
