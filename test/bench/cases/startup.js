const COUNTING = `likelihood: l
counts: {signal: [3], background: [0.01]}
---
limit: mu
likelihood: l`;

const ANALYSIS = `sample: s
generate: {events: 1e5, gaussian: {mean: 0.3, dim: 10}}
yield: 500
---
sample: b
generate: {events: 1e5, gaussian: {mean: -0.3, dim: 10}}
yield: 50000
---
classifier: c
signal: s
background: b
---
likelihood: l
classifier: c
---
limit: mu
likelihood: l`;

/** The peer is Node.js with nothing to do, so the goal is a ratio below 1. */
export default function* measure(bench) {
  const common = { peer: "starting Node.js", peerSeconds: bench.node("nothing.js").seconds, goal: 0.33 };
  const counting = bench.mll(COUNTING);
  const limit = counting.results.mu.expected[2];
  const equal = Math.abs(limit / 0.9986 - 1) < 0.01;
  yield { ...common, work: "A counting limit", seconds: counting.seconds, quality: `μ < ${limit.toFixed(3)}`, equal };
  const first = bench.mll(ANALYSIS);
  const rerun = bench.mll(ANALYSIS, { rerun: true });
  const same = JSON.stringify(rerun.results) === JSON.stringify(first.results);
  yield { ...common, work: "A rerun of an analysis", seconds: rerun.seconds, quality: "same numbers", equal: same };
}
