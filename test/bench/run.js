// Runs MLL beside its peers, one process at a time, and prints a table. Usage: npm run bench -- [CASE...]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { bench } from "./harness.js";

const wanted = process.argv.slice(2);
const cases =
  wanted.length > 0
    ? wanted
    : fs.readdirSync(path.join(import.meta.dirname, "cases")).map((file) => path.parse(file).name);
const figure = (value) => Number(value.toPrecision(3));
console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.versions.node}\n`);
const percent = (share) => (share === undefined ? "" : `${Math.round(100 * share)}%`);
// The shares are of processor time: that on one thread alone, and that in work of two to seven pieces.
const TITLES = ["Work", "Peer", "Peer, s", "MLL, s", "Ratio", "Goal", "Serial", "Under 8 pieces", "Quality"];
console.log(`| ${TITLES.join(" | ")} |\n|${" --- |".repeat(TITLES.length)}`);
for (const name of cases) {
  // A case yields rows of { work, peer, peerSeconds, seconds, goal, quality, equal }; `equal` is the quality check.
  const { default: measure } = await import(`./cases/${name}.js`);
  for await (const { work, peer, peerSeconds, seconds, goal, quality, equal } of measure(bench)) {
    const ratio = peerSeconds / seconds;
    const verdict = `${goal}×${ratio < goal ? ", missed" : ""}`;
    const { usage } = bench.usages.findLast((run) => run.seconds === seconds) ?? bench.usages.at(-1) ?? {};
    const shares = [usage?.serial, usage?.narrow].map(percent);
    const cells = [work, peer, figure(peerSeconds), figure(seconds), `${figure(ratio)}×`, verdict, ...shares, quality];
    console.log(`| ${cells.join(" | ")}${equal ? "" : " (not equal)"} |`);
    if (!equal) process.exitCode = 1;
  }
}
