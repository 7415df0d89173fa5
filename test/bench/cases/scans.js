// Scans of limits at low counts, beside an earlier revision of MLL. MLL_BENCH_REVISION names another one.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { WORKLOADS } from "../workloads.js";

/** The first release. */
const REVISION = process.env.MLL_BENCH_REVISION ?? "6a1cfbb";

/** Builds a revision in .cache, once, and gives the folder. */
function built(root, revision) {
  const folder = path.join(root, ".cache/revisions", revision);
  if (fs.existsSync(path.join(folder, "dist/node/cli.js"))) return folder;
  fs.mkdirSync(folder, { recursive: true });
  execFileSync("git", ["archive", "--output", path.join(folder, "source.tar"), revision], { cwd: root });
  execFileSync("tar", ["-xf", "source.tar"], { cwd: folder });
  execFileSync("npm", ["ci"], { cwd: folder });
  return folder;
}

const SCANS = {
  "400 limits, few counts": { work: "400 limits at low counts: 20 signal yields × 20 background yields", goal: 4 },
  "50 limits, few counts": { work: "50 limits at low counts, each with another background", goal: 2 },
};

export default async function* measure(bench) {
  const build = built(bench.root, REVISION);
  for (const [title, { work, goal }] of Object.entries(SCANS)) {
    const cards = [...WORKLOADS[title].text.matchAll(/```mll\n(.*)\n```/g)].map(([, card]) => card).join("\n---\n");
    const [peer, ours] = [bench.mll(cards, { build, once: true }), bench.mll(cards)];
    const [before, after] = [peer, ours].map(({ results }) => results.plane.points.map((point) => point.results.mu));
    const meanRatio = (of) => after.reduce((sum, limit, at) => sum + of(limit) / of(before[at]), 0) / after.length;
    const limits = meanRatio(({ expected }) => expected[2]);
    const errors = meanRatio(({ errors: own, expected }) => own.expected[2] / expected[2]);
    yield {
      work,
      peer: `MLL ${REVISION}`,
      peerSeconds: peer.seconds,
      seconds: ours.seconds,
      goal,
      quality: `median limits ${limits.toFixed(3)} times as large, and their toy errors ${errors.toFixed(2)} times`,
      equal: Math.abs(limits - 1) < 0.02 && errors < 1.05,
    };
  }
}
