import fs from "node:fs";
import path from "node:path";
import { QUERIES } from "../../support/iris-hep.js";

const EVENTS = Number(process.env.MLL_BENCH_EVENTS ?? 4_000_000);

/** Each side fills a histogram of 100 bins, and gives the sum of the plotted values. */
export default async function* measure(bench) {
  const file = `objects-${EVENTS}.root`;
  if (!fs.existsSync(path.join(bench.folder, file))) bench.python("objects.py", file, EVENTS);
  const peer = bench.compiledWithRoot("objects.cpp");
  for (const [index, [name, { of, define, cut }]] of Object.entries(QUERIES).entries()) {
    const theirs = peer(file, index);
    const cards = [
      { sample: "events", file, define: { ...define, plotted: of }, cut },
      { histogram: "plot", of: "plotted", observed: "events", bins: 100, range: [0, 10_000] },
    ];
    const { seconds, results } = bench.mll(cards.map((card) => JSON.stringify(card)).join("\n---\n"));
    const difference = Math.abs(results.events.columns.plotted.sum / theirs.output[1] - 1);
    yield {
      ...{ work: `IRIS-HEP query ${name}, ${EVENTS / 1e6}M events`, peer: "RDataFrame, compiled" },
      ...{ peerSeconds: theirs.seconds, seconds, goal: 1.5 },
      ...{ quality: `sums differ by ${difference.toExponential(0)}`, equal: difference < 1e-5 },
    };
  }
}
