import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parquetReadObjects } from "hyparquet";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { expect, test } from "vitest";
import "../../src/learning/outside/onnx-runtime.ts";
import { Session } from "../../src/notebook/session.ts";
import { makeFolder, makeSource, runCards } from "../support/notebook.ts";

const samples = (suffix = "") => `parameters: {m: 0.7}
---
{sample: s${suffix}, generate: {events: 1500, gaussian: {mean: [$m, 0.5, 0.5], dim: 3}}, yield: 10}
---
{sample: b${suffix}, generate: {events: 1500, gaussian: {mean: 0, dim: 3}}, yield: 100}
---
`;
/** Missing values, a placeholder, a positive scale, a few whole numbers, and one that tells only by being missing. */
const FEATURES = `features: [x1, "where(x3 > 1, nan, x2)", "where(x2 < -1, -999, x3)", exp(3 * x1), floor(x2), "where(x1 > 1, nan, 1)"]`;

async function exported(keys) {
  const folder = makeFolder();
  const source = makeSource(`${samples()}{classifier: c, signal: s, background: b, ${keys}}`, { folder });
  const session = new Session({ threads: 1 });
  try {
    for (const ending of ["onnx", "parquet"])
      await session.writeArtifact(source, "c", ending, path.join(folder, `c.${ending}`));
  } finally {
    session.close();
  }
  return folder;
}

const NATIVE = `
import json, sys, numpy, onnx, onnxruntime
onnx.checker.check_model(sys.argv[1], full_check=True)
features = numpy.array(json.load(sys.stdin), dtype=numpy.float32)
print(json.dumps([output.ravel().tolist() for output in onnxruntime.InferenceSession(sys.argv[1]).run(None, {"features": features})]))`;

/** The three outputs, from the native ONNX Runtime if MLL_PEERS names an environment that has it. */
async function runOnnx(file, rows) {
  if (process.env.MLL_PEERS) {
    const python = path.join(process.env.MLL_PEERS, "bin/python");
    return JSON.parse(execFileSync(python, ["-c", NATIVE, file], { input: JSON.stringify(rows) }));
  }
  const session = await InferenceSession.create(fs.readFileSync(file));
  const features = new Tensor(Float32Array.from(rows.flat()), [rows.length, rows[0].length]);
  const { score, logit, fold_logits } = await session.run({ features });
  return [score.data, logit.data, fold_logits.data];
}

test.each([
  `method: trees, ${FEATURES}`,
  `method: trees, folds: 1, depth: 9, ${FEATURES}`,
  `method: network, layers: [10, 5], epochs: 3, ${FEATURES}`,
  `folds: 2, ensemble: 2, epochs: 3, ${FEATURES}`,
  `method: trees, folds: 2, ensemble: 2, across: {m: [0, 1, 2]}, ${FEATURES}`,
  `method: network, folds: 2, epochs: 3, across: {m: [0, 1, 2]}, ${FEATURES}`,
  'method: trees, features: ["0 * x1"]',
  'score: "where(x3 > 1, nan, abs(x1 + x2))"',
])("ONNX Runtime gives the held-out logits of %s", async (keys) => {
  const folder = await exported(keys);
  const table = await parquetReadObjects({
    file: new Uint8Array(fs.readFileSync(path.join(folder, "c.parquet"))).buffer,
  });
  const features = Object.keys(table[0])
    .slice(5)
    .filter((name) => name !== "fold");
  const rows = table.map((row) => features.map((name) => row[name] ?? Number.NaN));
  const [scores, means, byFold] = await runOnnx(path.join(folder, "c.onnx"), rows);
  const folds = byFold.length / table.length;
  const errors = table.flatMap(({ logit, fold = 0 }, event) => {
    const own = [...byFold.slice(event * folds, (event + 1) * folds)];
    const mean = own.reduce((sum, value) => sum + value) / folds;
    return [own[fold] - logit, means[event] - mean, scores[event] - 1 / (1 + Math.exp(-mean))].map(Math.abs);
  });
  if (process.env.MLL_PEERS) console.log(Math.max(...errors), keys);
  expect(Math.max(...errors)).toBeLessThan(2e-5);
});

test("an exported file loads with its own features, and knows its training events", async () => {
  const folder = await exported(`method: trees, ${FEATURES}`);
  const cards = (suffix) =>
    `${samples(suffix)}{classifier: c, signal: s${suffix}, background: b${suffix}, load: c.onnx}`;
  const [fresh, same] = [(await runCards(cards("2"), { folder })).c, (await runCards(cards(""), { folder })).c];
  expect(fresh.auc).toBeGreaterThan(0.7);
  expect(fresh.warnings.join()).not.toMatch(/was trained on events/);
  expect(same.warnings.join()).toMatch(/was trained on events of sample "s"/);
});
