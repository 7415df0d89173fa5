// Five SMEFT coefficients: from a reweighted LHE file to the usual table, that table alone, and intervals from toys.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { quadraticPoints, reweightedLhe } from "../../support/reweighted-lhe.js";

const EVENTS = Number(process.env.MLL_BENCH_EFT_EVENTS ?? 20_000);
const TOYS = 200;
const NAMES = ["cHW", "cHB", "cHWB", "cHDD", "cHbox"];
const design = { ranges: NAMES.map(() => [-3, 3]), events: 3000, rate: 1.05, scale: 4000 };

const model = `
parameters: {luminosity: 3 /fb}
---
{sample: higgs, file: eft.lhe, define: {pt: "particles.pt[0]", eta: "particles.eta[0]", phi: "particles.phi[0]"}}
---
morphing: eft
reweighted: higgs
free: ${JSON.stringify(Object.fromEntries(NAMES.map((name, at) => [name, design.ranges[at]])))}
features: [pt, eta, phi]
method: network
folds: 2
---
likelihood: model
mixture: eft
systematics:
  luminosity: {rate: ${(design.rate - 1).toFixed(2)}}
  scale: {factor: {up: 1 + pt / ${design.scale}, down: 1 - pt / ${design.scale}}}`;

/** A fit with a new name is computed again, from the stored templates. */
const withTable = (name) =>
  `${model}\n---\n{fit: ${name}, likelihood: model, expected: {}, method: asymptotic}\n---\n{intervals: table, of: ${name}}`;

const ourEnds = (fit) => NAMES.flatMap((name) => [fit.interval95[name], fit.individual[name].interval95]);
const ratiosOf = (ours, theirs) => ours.map(([low, high], at) => (high - low) / (theirs[at][1] - theirs[at][0]));
const spanOf = (ratios) =>
  `95% widths ${Math.min(...ratios).toFixed(3)} to ${Math.max(...ratios).toFixed(3)} of the peer's`;

function tableRatios({ table }, rows) {
  const theirs = rows.flatMap(({ profiled, individual }) =>
    NAMES.flatMap((_, at) => [profiled[at][1], individual[at][1]]),
  );
  const supported = table.fits.flatMap((fit) => NAMES.map((name) => fit.supported.interval95[name]));
  return ratiosOf(
    [...table.fits.flatMap(ourEnds), ...supported],
    [...theirs, ...rows.flatMap((row) => row.supported.map((levels) => levels[1]))],
  );
}

export default async function* measure(bench) {
  fs.writeFileSync(
    path.join(bench.folder, "eft.lhe"),
    reweightedLhe({ events: EVENTS, points: quadraticPoints(5) }).text,
  );
  const whole = bench.mll(withTable("first"));
  const exporting = [
    path.join(bench.root, "dist/node/cli.js"),
    "export",
    "case.mll",
    "first",
    "--to",
    "eft.terms.json",
  ];
  fs.rmSync(path.join(bench.folder, "eft.terms.json"), { force: true });
  execFileSync(process.execPath, exporting, { cwd: bench.folder, stdio: "pipe" });
  const bins = whole.results.first.cells;
  const row = (work, peer, theirs, ours, ratios, equal) => ({
    work,
    peer,
    peerSeconds: theirs.seconds,
    seconds: ours.seconds,
    goal: 5,
    quality: `${bins} bins, ${spanOf(ratios)}`,
    equal: ratios.every(equal),
  });
  // Repeats would find the fit stored, so these are timed once.
  const again = (cards) => bench.mll(cards, { rerun: true, once: true });

  const fromFile = bench.python("eft.py", "events", "eft.lhe", JSON.stringify({ ...design, bins }));
  const work = `Five coefficients, from ${EVENTS} LHE events to the table`;
  yield row(
    work,
    "scikit-learn, numpy and iminuit",
    fromFile,
    whole,
    tableRatios(whole.results, fromFile.output),
    (ratio) => ratio < 1.05,
  );

  const [ours, theirs] = [again(withTable("second")), bench.python("eft.py", "table", "eft.terms.json")];
  const isSame = (tolerance) => (ratio) => Math.abs(ratio - 1) < tolerance;
  yield row(
    "The table, from the same templates",
    "numpy and iminuit",
    theirs,
    ours,
    tableRatios(ours.results, theirs.output),
    isSame(0.01),
  );

  const toys = again(`${model}\n---\n{fit: toys, likelihood: model, expected: {}, method: toys, toys: ${TOYS}}`);
  const peer = bench.python("eft.py", "toys", "eft.terms.json", TOYS);
  const ends = NAMES.flatMap((_, at) => [peer.output.profiled[at], peer.output.individual[at]]);
  // The root of a 95% quantile of 200 toys is known to 7%, and a ratio of two widths to 7 to 10%.
  yield row(
    `Ten intervals from ${TOYS} toys a value`,
    "numpy and iminuit",
    peer,
    toys,
    ratiosOf(ourEnds(toys.results.toys), ends),
    isSame(0.3),
  );
}
