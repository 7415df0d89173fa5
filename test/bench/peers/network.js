// The work of network.py with tfjs-node. It stops at the loss `goal`, or gives up after `seconds`.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const [installation, stem, goal, seconds] = process.argv.slice(2);
const FEATURES = 10;
const tf = createRequire(path.join(installation, "index.js"))("@tensorflow/tfjs-node");

const classes = ["background", "signal"].map((role) =>
  tf.tensor(new Float32Array(fs.readFileSync(`${stem}-${role}.f32`).buffer)).reshape([-1, FEATURES]),
);
const raw = tf.concat(classes);
const { mean, variance } = tf.moments(raw, 0);
const rows = raw.sub(mean).div(variance.sqrt());
const labels = tf.concat(classes.map((part, label) => tf.fill([part.shape[0], 1], label)));
const half = (first) => [rows, labels].map((all) => all.gather(tf.range(first, all.shape[0], 2, "int32")));

async function heldOutLoss(fold) {
  const [training, heldOut] = [half(1 - fold), half(fold)];
  const model = tf.sequential({
    layers: [
      tf.layers.dense({ units: 64, activation: "relu", inputShape: [FEATURES] }),
      tf.layers.dense({ units: 64, activation: "relu" }),
      tf.layers.dense({ units: 1, activation: "sigmoid" }),
    ],
  });
  model.compile({ optimizer: tf.train.adam(0.003), loss: "binaryCrossentropy" });
  for (;;) {
    await model.fit(...training, { batchSize: 1024, verbose: 0 });
    const [loss] = model.evaluate(...heldOut, { batchSize: 16_384 }).dataSync();
    if (loss <= Number(goal) || process.uptime() > Number(seconds)) return loss;
  }
}

console.log(JSON.stringify({ loss: ((await heldOutLoss(0)) + (await heldOutLoss(1))) / 2 }));
