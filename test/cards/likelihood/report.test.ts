import { expect, test } from "vitest";
import { sum } from "../../../src/numerics/vectors.ts";
import { makeSource, runSource } from "../../support/notebook.ts";
import { gaussians } from "./gaussians.ts";

async function plotsOf(cards) {
  const { outcomes } = await runSource(makeSource(cards), { names: ["l"] });
  return outcomes.at(-1).report.plots;
}

const dataOf = ({ layers }) => layers.find(({ label }) => label === "Data");

test("data have Garwood's error bars, and a ratio to the background", async () => {
  const [before] = await plotsOf("likelihood: l\ncounts: {signal: [1, 1], background: [2, 8], observed: [0, 10]}");
  const { low, high } = dataOf(before);
  for (const [index, end] of [0, 6.891, 1.841, 14.267].entries()) expect([...low, ...high][index]).toBeCloseTo(end, 1);
  expect(dataOf(before.lower).y).toEqual([0, 1.25]);
});

test("sparse data are drawn in few bins that hold every event", async () => {
  const data = "sample: data\ngenerate: {events: 20, gaussian: {mean: -0.3, dim: 2}}\n---\n";
  const model = gaussians({ events: 5000, signal: 2 }).replace("yield: 50000", "yield: 20");
  const plots = await plotsOf(`${model}${data}likelihood: l\nclassifier: c\nobserved: data`);
  for (const plot of plots.slice(0, 2)) {
    const { edges } = plot.layers[0];
    expect(edges.length).toBeLessThan(10);
    expect(sum(dataOf(plot).y.map((density, bin) => density * (edges[bin + 1] - edges[bin])))).toBeCloseTo(20);
  }
});

test("a mixture's data are compared with its whole prediction, and not with its constant samples", async () => {
  const [before] = await plotsOf(`
{sample: top, generate: {events: 2000, gaussian: {mean: 1, dim: 1}}, yield: 500}
---
{sample: other, generate: {events: 2000, gaussian: {mean: 0, dim: 1}}, yield: 300}
---
{sample: data, generate: {events: 800, gaussian: {mean: 0.6, dim: 1}}}
---
{mixture: m, components: {top: k * yield, other: yield}, free: {k: [0, 3]}, method: exact}
---
{likelihood: l, mixture: m, observed: data}`);
  expect(sum(before.layers.find(({ label }) => label === "Model, k = 1").y)).toBeCloseTo(800, 6);
  expect(before.lower.y.title).toBe("Data / model");
});
