// From files to a significance with default settings, on the ten-dimensional Gaussians of Arganda et al.
const EVENTS = 500_000;
const YIELDS = { signal: 500, background: 50_000 };
/** Cross-fitting scores every event, as MLL does. One split takes half the time, and loses some sensitivity. */
const PEERS = { cross: "XGBoost, cross-fitted, and numpy toys", split: "XGBoost on one split, and numpy toys" };

const sampleCard = (role) => `sample: ${role}\nfile: analysis-${role}.parquet\nyield: ${YIELDS[role]}`;

export default async function* (bench) {
  bench.python("analysis.py", "make", EVENTS);
  const { seconds, results } = bench.mll(`
${sampleCard("signal")}
---
${sampleCard("background")}
---
classifier: learned
signal: signal
background: background
features: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
---
likelihood: search
classifier: learned
---
significance: z
likelihood: search`);
  const z = results.z.paper.exclusion;
  for (const [task, name] of Object.entries(PEERS)) {
    const peer = bench.python("analysis.py", task, YIELDS.signal, YIELDS.background);
    yield {
      work: `Files to significance, ${(2 * EVENTS).toLocaleString("en-US")} × 10`,
      peer: name,
      peerSeconds: peer.seconds,
      seconds,
      goal: 5,
      quality: `Z ${z.toFixed(3)} against ${peer.output.z.toFixed(3)}`,
      equal: z >= peer.output.z,
    };
  }
}
