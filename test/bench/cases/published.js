// The default limit of a likelihood like a published one, which takes toys, beside pyhf's asymptotic one on JAX.
// MLL_BENCH_WORKSPACE names a workspace to use instead.
import fs from "node:fs";
import path from "node:path";
import { publishedLike } from "../published.js";

const limitsOf = ({ expected, observed }) => [...expected, observed];

export default async function* measure(bench) {
  const given = process.env.MLL_BENCH_WORKSPACE;
  const text = given ? fs.readFileSync(given) : JSON.stringify(publishedLike());
  fs.writeFileSync(path.join(bench.folder, "published.json"), text);
  const { seconds, results } = bench.mll("likelihood: l\nworkspace: published.json\n---\nlimit: mu\nlikelihood: l");
  const { method, asymptotic, errors, expected } = results.mu;
  const formulae = limitsOf(asymptotic);
  const peer = bench.python("published.py", "published.json", 0.9 * Math.min(...formulae), 1.1 * Math.max(...formulae));
  const gap = Math.max(...limitsOf(peer.output).map((limit, at) => Math.abs(formulae[at] / limit - 1)));
  const percent = (share) => `${(100 * share).toPrecision(2)}%`;
  yield {
    work: `Default CLs limit of ${peer.output.parameters} parameters in 14 bins, by ${method.toys} toys`,
    peer: "pyhf on JAX, asymptotic",
    peerSeconds: peer.seconds,
    seconds,
    goal: 3,
    quality: `asymptotic limits differ by ${percent(gap)}; toy error ${percent(errors.expected[2] / expected[2])}`,
    equal: gap < 0.01 && method.name === "toys",
  };
}
