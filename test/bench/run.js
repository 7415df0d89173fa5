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
