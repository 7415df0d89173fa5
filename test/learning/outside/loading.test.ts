import fs from "node:fs";
import path from "node:path";
import { parquetReadObjects } from "hyparquet";
import { describe, expect, test } from "vitest";
import { Session } from "../../../src/notebook/session.ts";
import { makeFolder, makeSource, runCards, runSource } from "../../support/notebook.ts";

/** fixtures/make.py made the models, and each NAME.logits with the library that trained NAME. */
const FIXTURES = path.join(import.meta.dirname, "fixtures");
const fixture = (name) => fs.readFileSync(path.join(FIXTURES, name));
const frozen = (file) =>
  String(fixture(file.replace(/\.\w+$/, ".logits")))
    .trim()
    .split("\n")
    .map((text) => Number(text.replace("inf", "Infinity")));

function folderWith(files = {}) {
  const folder = makeFolder(files);
  fs.cpSync(FIXTURES, folder, { recursive: true, force: false });
  return folder;
}

const SAMPLES = `{sample: s, file: events.csv, cut: label == 1, yield: 20}
---
{sample: b, file: events.csv, cut: label == 0, yield: 200}
---
`;
const cardsWith = (keys) => `${SAMPLES}{classifier: c, signal: s, background: b, ${keys}}\n`;
const PLAIN = "features: [a, b, pt]";
const run = (keys, more = "", files = {}) => runCards(cardsWith(keys) + more, { folder: folderWith(files) });

async function logitsOf(keys) {
  const folder = folderWith();
  const file = path.join(folder, "scored.parquet");
  const session = new Session({ threads: 1 });
  await session
    .writeArtifact(makeSource(cardsWith(keys), { folder }), "c", "parquet", file)
    .finally(() => session.close());
  return (await parquetReadObjects({ file: new Uint8Array(fs.readFileSync(file)).buffer })).map(({ logit }) => logit);
}

/** Single precision leaves a logit with about five digits. */
function expectAlike(logits, expected) {
  expect(logits).toHaveLength(expected.length);
  const wrong = expected.filter(
    (value, at) => !(value === logits[at] || Math.abs(value - logits[at]) < 1e-4 * (1 + Math.abs(value))),
  );
  expect(wrong).toEqual([]);
}

describe("a loaded model gives its own library's scores", () => {
  test.each([
    ...[2, 3].flatMap((version) => [
      [`xgboost${version}-named.json`, ""],
      [`xgboost${version}-three.json`, `${PLAIN}, signal_class: 2`],
      ...["raw", "dart", "stopped"].map((name) => [`xgboost${version}-${name}.json`, PLAIN]),
    ]),
    ["xgboost3-named.json", "features: [pt, gappy, b]"],
    ["xgboost3-named.json", "features: [gappy, b, 1 * pt]"],
    // Its thresholds are the values of these very events.
    ["xgboost3-seen.json", PLAIN],
    ["lightgbm.onnx", "features: [gappy, b, pt]"],
    ["sklearn-mlp.onnx", PLAIN],
    ["sklearn-forest.onnx", PLAIN],
    ["sklearn-words.onnx", `${PLAIN}, signal_class: higgs`],
    ["sklearn-columns.onnx", "features: [b, pt, a]"],
    ["torch-logit.onnx", PLAIN],
    ["torch-steep.onnx", PLAIN],
    ["torch-softmax.onnx", PLAIN],
  ])("%s with %s", async (file, keys) => expectAlike(await logitsOf(`load: ${file}, ${keys}`), frozen(file)));

  test.each(["keras-sequential.json", "keras-functional.json"])("%s", async (file) =>
    expectAlike(await logitsOf(`method: tensorflow, epochs: 0, model: ${file}, ${PLAIN}`), frozen(file)),
  );

  test("with the other class as the signal, their negatives and a warning", async () => {
    const keys = `load: torch-logit.onnx, ${PLAIN}, signal_class: 0`;
    expectAlike(
      await logitsOf(keys),
      frozen("torch-logit.onnx").map((logit) => -logit),
    );
    expect((await run(keys)).c.warnings.join()).toMatch(/scores the background above the signal/);
  });
});

test("a Keras 3 model trains on, and keeps its normalisation", async () => {
  const { c } = await run(`method: tensorflow, epochs: 1, folds: 2, model: keras-sequential.json, ${PLAIN}`);
  expect(c.model).toMatch(/fine-tuned/);
  expect(c.warnings.join()).toMatch(/trained elsewhere/);
  expect(c.auc).toBeGreaterThan(0.8);
});

const LIKELIHOOD = `---
{likelihood: l, classifier: c, systematics: {scale: {shift: {up: {pt: 1.2 * pt}, down: {pt: 0.8 * pt}}}}}
---
{likelihood: plain, classifier: c}
---
{significance: z, likelihood: l, method: asymptotic}
---
{significance: z0, likelihood: plain, method: asymptotic}
`;

test.each(["xgboost3-raw.json", "sklearn-forest.onnx"])("%s scores shifted events again", async (file) => {
  const { c, z, z0 } = await run(`load: ${file}, ${PLAIN}`, LIKELIHOOD);
  expect(c.warnings).toEqual([expect.stringMatching(/trained elsewhere/)]);
  expect(z.discovery).toBeGreaterThan(0);
  expect(z.discovery).toBeLessThan(z0.discovery);
});

test("a model that shows that it has seen the events gives no likelihood", async () => {
  const source = makeSource(cardsWith(`load: xgboost3-seen.json, ${PLAIN}`) + LIKELIHOOD, { folder: folderWith() });
  const { results, problems } = await runSource(source);
  expect(results.c.warnings.join()).toMatch(/was trained on events of sample "s"/);
  expect(problems[0].message).toMatch(/was trained on events of sample "s"/);
  expect(results.z0).toBeUndefined();
});

test("new weights beside an unchanged ONNX file are scored again", async () => {
  const folder = folderWith();
  const cards = cardsWith(`load: torch-softmax.onnx, ${PLAIN}`);
  const before = (await runCards(cards, { folder })).c.auc;
  fs.writeFileSync(
    path.join(folder, "torch-softmax.onnx.data"),
    Buffer.alloc(fixture("torch-softmax.onnx.data").length),
  );
  expect([before > 0.8, (await runCards(cards, { folder })).c.auc]).toEqual([true, expect.closeTo(0.5)]);
});

test("worker threads give the same result", async () => {
  const sample = (name, mean) =>
    `{sample: ${name}, generate: {events: 70000, gaussian: {mean: ${mean}, dim: 3}}}\n---\n`;
  const card = (name, file) =>
    `{classifier: ${name}, signal: s, background: b, features: [x1, x2, 30 * abs(x3)], load: ${file}}\n`;
  const cards = `${sample("s", 1)}${sample("b", 0)}${card("net", "torch-logit.onnx")}---\n${card("trees", "xgboost3-raw.json")}`;
  const [one, two] = [
    await runCards(cards, { folder: folderWith() }),
    await runCards(cards, { folder: folderWith(), threads: 2 }),
  ];
  expect([two.net, two.trees]).toEqual([one.net, one.trees]);
});

const edited = (from, to) => ({ "edited.json": String(fixture("xgboost3-raw.json")).replace(from, to) });

test.each([
  ["load: xgboost3-raw.json", /does not name its inputs. List all 3/],
  ["load: torch-logit.onnx, features: [a, b]", /takes 3 features, but 2 are listed/],
  ["load: xgboost3-named.json, features: [b, a, pt]", /"b" is feature 1 here, but input 2 of .*gappy, b, pt/],
  [`load: xgboost3-three.json, ${PLAIN}`, /has the classes 0, 1, 2. Say which is the signal/],
  [`load: sklearn-words.onnx, ${PLAIN}`, /has the classes higgs, top/],
  [`load: sklearn-words.onnx, ${PLAIN}, signal_class: higs`, /Did you mean "higgs"/],
  [`load: torch-logit.onnx, ${PLAIN}, output: p`, /no output of scores named "p"/],
  [`load: xgboost3-raw.json, ${PLAIN}, output: p`, /is for an ONNX model/],
  ["load: torch-logit.onnx, features: [gappy, b, pt]", /Feature 1 is missing in some events/],
  [`load: torch-training.onnx, ${PLAIN}`, /Call model.eval\(\)/],
  [`load: keras-sequential.json, ${PLAIN}`, /is a TensorFlow.js model/],
  [`load: m.ubj, ${PLAIN}`, /save_model\("model.json"\)/, { "m.ubj": "{L" }],
  [`load: m.json, ${PLAIN}`, /is a dump of trees/, { "m.json": '[{"nodeid": 0}]' }],
  [
    `load: m.onnx, ${PLAIN}`,
    /is damaged, or is not an ONNX model/,
    { "m.onnx": fixture("lightgbm.onnx").subarray(0, 900) },
  ],
  [`load: edited.json, ${PLAIN}`, /the objective rank:ndcg/, edited("binary:logitraw", "rank:ndcg")],
  [`load: edited.json, ${PLAIN}`, /splits on categories/, edited('"split_type":[0', '"split_type":[1')],
  [`load: edited.json, ${PLAIN}`, /is damaged/, edited('"left_children":[1,3', '"left_children":[1,1')],
])("%s is refused: %s", (keys, message, files) => expect(run(keys, "", files)).rejects.toThrow(message));
