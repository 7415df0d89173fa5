import fs from "node:fs";
import path from "node:path";

const ROWS = Number(process.env.MLL_BENCH_ROWS ?? 1e6);
const COLUMNS = Array.from({ length: 10 }, (_, column) => `c${column}`);
const FILES = [
  { ending: "csv", work: "CSV with 17 digits", peer: "pandas", goal: 1 },
  { ending: "short.csv", work: "CSV with 6 digits", peer: "pandas", goal: 1 },
  { ending: "snappy.parquet", work: "Parquet, Snappy", peer: "pyarrow", goal: 0.5 },
  { ending: "zstd.parquet", work: "Parquet, zstd", peer: "pyarrow", goal: 0.5 },
];

/** Reads every column of a table, and sums it. MLL's time includes hashing the file. */
export default async function* measure(bench) {
  for (const { ending, work, peer, goal } of FILES) {
    const file = `table-${ROWS}.${ending}`;
    if (!fs.existsSync(path.join(bench.folder, file))) bench.python("read_tables.py", "write", file, ROWS);
    const theirs = bench.python("read_tables.py", "read", file);
    const define = COLUMNS.map((name) => `the_${name}: ${name}`).join(", ");
    const { seconds, results } = bench.mll(`sample: table\nfile: ${file}\ndefine: {${define}}`);
    const sums = COLUMNS.map((name) => results.table.columns[`the_${name}`].sum);
    const apart = Math.max(...sums.map((sum, column) => Math.abs(sum / theirs.output[column] - 1)));
    yield {
      work: `Reading ${ROWS.toLocaleString("en-US")} × 10: ${work}`,
      peer,
      peerSeconds: theirs.seconds,
      seconds,
      goal,
      quality: `sums agree to ${apart.toExponential(0)}`,
      equal: apart < 1e-9,
    };
  }
}
