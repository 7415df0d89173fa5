// The time for many small files, which must grow no faster than their number.
import fs from "node:fs";
import path from "node:path";

const [FILES, ROWS] = [10_000, 50];

function writeTables(folder) {
  if (fs.existsSync(path.join(folder, `${FILES - 1}.csv`))) return;
  fs.mkdirSync(folder, { recursive: true });
  for (let file = 0; file < FILES; file++) {
    const rows = Array.from(
      { length: ROWS },
      (_, row) => `${(file * ROWS + row) / (FILES * ROWS)},${Math.sin(file + row / 7)}`,
    );
    fs.writeFileSync(path.join(folder, `${file}.csv`), `x,y\n${rows.join("\n")}\n`);
  }
}

export default function* measure(bench) {
  writeTables(path.join(bench.folder, "many"));
  const cardsFor = (pattern) =>
    `sample: s\nfile: many/${pattern}.csv\ncut: x >= 0\n---\nhistogram: h\nof: y\nobserved: s`;
  const [tenth, all] = [bench.mll(cardsFor("*0")), bench.mll(cardsFor("*"))];
  const again = bench.mll(cardsFor("*"), { rerun: true });
  yield {
    ...{ work: `A histogram of ${FILES.toLocaleString("en-US")} files`, peer: "Ten times a tenth of them" },
    ...{ peerSeconds: 10 * tenth.seconds, seconds: all.seconds, goal: 1 },
    ...{ quality: `a rerun takes ${again.seconds.toFixed(2)} s`, equal: all.results.s.events === FILES * ROWS },
  };
}
