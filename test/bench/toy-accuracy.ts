// How good the toys' stated errors and their quick fits are. An argument names a pyhf workspace for the second study.
import fs from "node:fs";
import { sum } from "../../src/numerics/vectors.ts";
import { randomStream } from "../../src/runtime/random.ts";
import { Experiment } from "../../src/statistics/experiment.ts";
import { limitOf } from "../../src/statistics/limit.ts";
import { Fitter } from "../../src/statistics/profile/fitter.ts";
import { readWorkspace } from "../../src/statistics/pyhf/read.ts";
import { Densities } from "../../src/statistics/toys/densities.ts";
import { drawToys } from "../../src/statistics/toys/outcomes.ts";
import { profiledStatistic } from "../../src/statistics/toys/profiled-statistic.ts";
import { makeWork } from "../support/work.ts";
import { publishedLike } from "./published.js";

const [SEEDS, TOYS, STARTS] = [60, 300, 5];
const mean = (values) => sum(values) / values.length;
const percent = (share) => `${(100 * share).toPrecision(2)}%`;

const background = Array.from({ length: 60 }, (_, bin) => 200 * Math.exp(-bin / 6));
const signal = background.map((_, bin) => Math.exp(-(((bin - 38) / 9) ** 2)));
const templates = [
  { name: "signal", yields: signal, modifiers: [{ name: "mu", type: "normfactor" }] },
  { name: "background", yields: background, modifiers: [] },
];
const spectrum = { pois: ["mu"], channels: [{ name: "spectrum", templates }] };
const limits = [];
for (let seed = 1; seed <= SEEDS; seed++) limits.push(await limitOf(spectrum, {}, makeWork({ seed })));
for (const band of [0, 1, 2, 3, 4]) {
  const values = limits.map(({ expected }) => expected[band]);
  const scatter = Math.sqrt(sum(values.map((value) => (value - mean(values)) ** 2)) / (SEEDS - 1));
  const stated = mean(limits.map(({ errors }) => errors.expected[band]));
  const [seen, claimed] = [scatter, stated].map((error) => percent(error / mean(values)));
  console.log(`${band - 2}σ: limit ${mean(values).toPrecision(5)}, scatter ${seen}, stated error ${claimed}`);
}

const file = process.argv[2];
const model = readWorkspace(file ? fs.readFileSync(file, "utf8") : JSON.stringify(publishedLike()));
const experiment = Experiment.of(model);
const { layout, likelihood, scale } = experiment;
const { data: means, best } = experiment.asimov(0);
const mus = Array.from({ length: 11 }, (_, step) => 0.2 * 1.3 ** step * experiment.reach(1.96));
const start = best.x.with(0, scale);
const [fitter, random] = [new Fitter(likelihood, 1e-5), randomStream(1, "starts")];

/** q̃μ from random starts, with each fit's lowest minimum then tried at its neighbours. */
function fromManyStarts(data) {
  const lowest = [undefined, ...mus].map((mu) => ({ mu, value: Infinity, x: start }));
  const descend = (fit, from) => {
    const x = from.slice();
    const value = fit.mu === undefined ? fitter.fit(data, x) : fitter.fitMuWithin(data, x, fit.mu, fit.mu);
    if (value < fit.value) Object.assign(fit, { value, x });
  };
  const scattered = (value, at) => {
    const { constraint } = layout.parameters[at];
    return constraint?.gaussian ? data[constraint.datum] + constraint.scale * random.normal() : value;
  };
  for (const at of [0, 4, 7, 9, 11]) for (let k = 0; k < STARTS; k++) descend(lowest[at], start.map(scattered));
  for (const order of [lowest, lowest.toReversed(), lowest]) {
    for (let at = 1; at < order.length; at++) descend(order[at], order[at - 1].x);
  }
  const [free, ...held] = lowest;
  return held.map(({ mu, value }) => (free.x[0] >= mu ? 0 : Math.max(0, 2 * (value - free.value))));
}

const toys = drawToys(randomStream(1, "toys"), means, new Densities(layout, means).widths, TOYS);
const quick = profiledStatistic({ model, mus, start });
const gaps = Array.from({ length: TOYS }, (_, toy) => {
  const [data, q] = [toys.slice(toy * means.length, (toy + 1) * means.length), new Float64Array(mus.length)];
  quick(data, q);
  return fromManyStarts(data).flatMap((truth, at) =>
    Math.max(truth, q[at]) > 0.25 ? [q[at] ** 0.5 - truth ** 0.5] : [],
  );
}).flat();
const sizes = gaps.map(Math.abs).sort((first, second) => first - second);
console.log(`√q̃μ of toys less that from many starts: mean ${mean(gaps).toPrecision(2)},`);
console.log(`nine in ten within ${sizes[Math.floor(0.9 * sizes.length)].toPrecision(2)},`);
console.log(`${percent(mean(sizes.map((size) => Number(size > 0.05))))} beyond 0.05`);
