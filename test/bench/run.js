// Runs MLL beside its peers, one process at a time, and prints a table. Usage: npm run bench -- [CASE...]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const here = import.meta.dirname;
const root = path.resolve(here, "../..");
const peers = process.env.MLL_PEERS ?? path.join(root, ".cache/peers");
const folder = path.join(root, ".cache/bench");
const repeats = Number(process.env.MLL_BENCH_REPEATS ?? 1);
const PACKAGES = "python=3.12 py-xgboost=*=cpu* lightgbm scikit-learn pyhf uproot pyarrow pandas h5py scipy numpy<2.3";

// A pinned OpenBLAS kernel would slow the peers.
const { OPENBLAS_CORETYPE: _type, OPENBLAS_L2_SIZE: _size, ...env } = process.env;

function once(command, args) {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd: folder,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 29,
  });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed: ${error ?? stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout };
}

/** The quickest of the repeats of a whole process, with the JSON on the last line of its output. */
function timed(command, args, prepare = () => {}) {
  const runs = Array.from({ length: repeats }, () => {
    prepare();
    return once(command, args);
  });
  const { seconds, stdout } = runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
  return { seconds, output: JSON.parse(stdout.trim().split("\n").at(-1) || "null") };
}

/** What a case's `measure` is given. Every process runs in `folder`, which keeps data files between runs. */
const bench = {
  root,
  folder,
  python: (script, ...args) =>
    timed(path.join(peers, "bin/python"), [path.join(here, "peers", script), ...args.map(String)]),
  node: (script, ...args) => timed(process.execPath, [path.join(here, "peers", script), ...args.map(String)]),
  /** Runs these cards from the command line, with no stored results unless `rerun`. */
  mll(cards, { args = [], rerun = false } = {}) {
    const notebook = path.join(folder, "case.mll");
    fs.writeFileSync(notebook, `\`\`\`mll\n${cards.trim()}\n\`\`\`\n`);
    const clear = () => rerun || fs.rmSync(`${notebook}.results`, { recursive: true, force: true });
    const command = [path.join(root, "dist/node/cli.js"), "run", notebook, "--json", ...args];
    const { seconds, output } = timed(process.execPath, command, clear);
    return { seconds, results: output.results };
  },
};

fs.mkdirSync(folder, { recursive: true });
if (!fs.existsSync(path.join(peers, "bin/python"))) {
  once("micromamba", ["create", "-y", "-p", peers, "-c", "conda-forge", ...PACKAGES.split(" ")]);
}

const wanted = process.argv.slice(2);
const cases =
  wanted.length > 0 ? wanted : fs.readdirSync(path.join(here, "cases")).map((file) => path.parse(file).name);
const figure = (value) => Number(value.toPrecision(3));
console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.versions.node}\n`);
console.log("| Work | Peer | Peer, s | MLL, s | Ratio | Goal | Quality |\n| --- | --- | --- | --- | --- | --- | --- |");
for (const name of cases) {
  // A case yields rows of { work, peer, peerSeconds, seconds, goal, quality, equal }; `equal` is the quality check.
  const { default: measure } = await import(`./cases/${name}.js`);
  for await (const { work, peer, peerSeconds, seconds, goal, quality, equal } of measure(bench)) {
    const ratio = peerSeconds / seconds;
    const verdict = `${goal}×${ratio < goal ? ", missed" : ""}`;
    const cells = [work, peer, figure(peerSeconds), figure(seconds), `${figure(ratio)}×`, verdict, quality];
    console.log(`| ${cells.join(" | ")}${equal ? "" : " (not equal)"} |`);
    if (!equal) process.exitCode = 1;
  }
}
