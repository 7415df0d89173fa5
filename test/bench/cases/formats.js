import fs from "node:fs";
import path from "node:path";

const EVENTS = 1_000_000;
const NAMES = Array.from({ length: 10 }, (_, index) => `x${index + 1}`);

const FILES = [
  ["zlib.root", "TTree, zlib", "uproot"],
  ["lz4.root", "TTree, LZ4", "uproot"],
  ["zstd.root", "TTree, zstd", "uproot"],
  ["lzma.root", "TTree, LZMA", "uproot"],
  ["rntuple.root", "RNTuple, zstd", "uproot"],
  ["plain.h5", "HDF5", "h5py"],
  ["gzip.h5", "HDF5, gzip", "h5py"],
  ["pandas.h5", "HDF5 of pandas", "pandas"],
  ["plain.npy", ".npy", "numpy"],
  ["deflated.npz", ".npz, compressed", "numpy"],
];

/** Each side reads ten columns, and gives the sum and the range of each. */
export default async function* measure(bench) {
  const define = NAMES.map((name) => `read_${name}: ${name}`).join(", ");
  for (const [file, format, peer] of FILES) {
    if (!fs.existsSync(path.join(bench.folder, file))) bench.python("formats.py", "write", file, EVENTS);
    const theirs = bench.python("formats.py", "read", file);
    const { seconds, results } = bench.mll(`sample: events\nfile: ${file}\ndefine: {${define}}`);
    const equal = theirs.output.every(({ sum, min, max }, index) => {
      const ours = results.events.columns[`read_${NAMES[index]}`];
      return Math.abs(ours.sum - sum) < 1e-6 && ours.min === min && ours.max === max;
    });
    const work = `Read 1M × 10, ${format}`;
    yield { work, peer, peerSeconds: theirs.seconds, seconds, goal: 0.5, quality: "sums and ranges", equal };
  }
}
