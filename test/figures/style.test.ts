import { expect, test } from "vitest";
import { closurePlots } from "../../src/cards/classifier/plots.ts";
import { parameterLabel } from "../../src/cards/likelihood/nuisance-plots.ts";
import { toHepData } from "../../src/figures/hepdata.ts";
import { toLatex } from "../../src/figures/latex.ts";
import { colourOf, THEMES } from "../../src/figures/themes.ts";
import { readHepData } from "../support/hepdata.ts";
import { makeSource, runCards, runSource } from "../support/notebook.ts";

async function run(cards) {
  const { outcomes, problems } = await runSource(makeSource(cards));
  expect(problems).toEqual([]);
  const of = (card) => outcomes.find(({ name }) => name === card);
  const plot = (card, id) => of(card).report.plots.find((one) => one.id === id);
  return { outcomes, of, plot, layer: (card, id, label) => plot(card, id).layers.find((one) => one.label === label) };
}

const sample = (name, mean, rate) =>
  `sample: ${name}\ngenerate: {events: 2000, gaussian: {mean: ${mean}, dim: 4}}\n${rate}\n---`;
const SAMPLES = [
  sample("top", 0, "yield: 900"),
  sample("wjets", -0.5, "yield: 300"),
  sample("zp", 1, "yield: 40"),
  sample("wp", 2, "yield: 9"),
].join("\n");

const COUNTING = `parameters: {mass: 100, other: 1, s: 10}
---
likelihood: l
counts: {signal: [$s], background: [100], observed: [130]}
systematics: {norm: {rate: 10%, samples: background}}
---
limit: mu
likelihood: l
method: asymptotic
---
significance: z
likelihood: l
method: asymptotic`;

test("a sample has one colour in all figures, whatever else they show and in whichever order", async () => {
  const { layer } = await run(`${SAMPLES}
histogram: a
of: x1
signal: [zp, wp]
background: [top, wjets]
---
histogram: b
of: x2
signal: wp
background: wjets
---
likelihood: l
histogram: b
---
style: s
colours: {top: "#123456"}`);
  const colour = (...place) => colourOf(layer(...place).tone, THEMES.journal);
  expect([colour("a", "histogram", "wjets"), colour("b", "histogram", "wjets"), colour("l", "cells", "wjets")]).toEqual(
    Array(3).fill("#f89c20"),
  );
  expect([colour("a", "histogram", "wp"), colour("b", "histogram", "wp"), colour("l", "cells", "wp, μ = 1")]).toEqual(
    Array(3).fill("#7a21dd"),
  );
  expect([colour("a", "histogram", "top"), colour("a", "histogram", "zp")]).toEqual(["#123456", "#e42536"]);
  for (const { series, signals } of Object.values(THEMES))
    expect(series.filter((one) => signals.includes(one))).toEqual([]);
});

test("labels keep TeX in dollar signs beside parameters, and leave functions and fields alone", async () => {
  const { plot } = await run(`parameters: {mass: 500}
---
${SAMPLES}
histogram: a
of: mass(x1, 0, 0, x2, 1, 1)
background: top
---
histogram: b
of: x1
label: $p_T$ of Jet.mass and mass [GeV]
background: top
---
style: s
heading: $m_{Z}$ = $mass GeV, $$5
labels: {mass: "Z′ mass [GeV]"}`);
  expect(plot("a", "histogram").x.title).toBe("mass(x1, 0, 0, x2, 1, 1)");
  expect(plot("b", "histogram")).toMatchObject({
    heading: "$m_{Z}$ = 500 GeV, $5",
    x: { title: "$p_T$ of Jet.mass and Z′ mass [GeV]" },
  });
});

test("a style sets any figure's axes, size and curves, and says what it cannot find", async () => {
  const { plot, of, outcomes } = await run(`${COUNTING}
---
style: s
hide: Paper’s rule
size: [300, 300]
figures:
  "*/significance": {x: {log: true, range: [0.1, null]}, size: [500, 200]}
  mu/cls: {show: [observed, nothing], y: {log: false, title: p}}
  z/profil: {legend: none}`);
  const labels = outcomes.flatMap(({ report }) =>
    report.plots.flatMap(({ layers }) => layers.map(({ label }) => label)),
  );
  expect(labels.join()).not.toMatch(/paper/i);
  expect(toLatex(outcomes)).not.toMatch(/paper/i);
  expect(plot("z", "significance")).toMatchObject({ x: { log: true, range: [0.1, null] }, size: [500, 200] });
  expect(plot("mu", "cls")).toMatchObject({ y: { log: false, title: "p" }, size: [300, 300] });
  expect(plot("mu", "cls").layers.map(({ label }) => label.split(" ")[0])).toEqual(["Observed", "Observed"]);
  expect(of("mu").result.warnings.join()).toContain('the curve "nothing"');
  expect(of("z").result.warnings.join()).toMatch(/no such figure.*"profile"/);
});

test.each([
  ["figures: {nobody/cls: {}}", 'no card named "nobody"'],
  ["colours:\n  top: #ff0000", "a code in quotes"],
  ["size: [6, 4]", "in points"],
  ["figures: {s: {y: {log: true, range: [0, 1]}}}", "cannot reach zero"],
  ["figures: {s: {y: {range: [2, 1]}}}", "lower end of a range first"],
])("%s is refused", (keys, message) => expect(runCards(`style: s\n${keys}`)).rejects.toThrow(message));

test("the correlation of μ with a normalisation, and its impact, are those of the closed form", async () => {
  const { plot } = await run(COUNTING);
  // With n = μs + b·1.1^θ, the fit has θ = 0, var(μ) = (n + δ²) / s² and cov(μ, θ) = −δ / s, where δ = b ln 1.1.
  const shift = 100 * Math.log(1.1);
  expect(plot("l", "correlations").x.categories).toEqual(["μ", "norm"]);
  expect(plot("l", "correlations").layers[0].z[0][1]).toBeCloseTo(-shift / Math.sqrt(130 + shift ** 2), 2);
  const { layers, upper } = plot("l", "ranking");
  expect([layers.at(-1).x[0], layers.at(-1).high[0], upper.layers[0].x[0]]).toEqual(
    [0, 1, -1].map((value) => expect.closeTo(value, 2)),
  );
});

const scanOf = (counts, over) =>
  `parameters: {v: 1}\n---\nlikelihood: l\ncounts: ${counts}\n---\nsignificance: z\nlikelihood: l\n---\nscan: all\nof: z\nover: {v: ${over}}`;

test("local p₀ along a scan is the Poisson tail", async () => {
  const { layer } = await run(scanOf("{signal: [20], background: [200], observed: [$v]}", "[230, 240]"));
  // From scipy.stats.poisson.sf(239, 200).
  expect(layer("all", "p0", "Observed").y[1]).toBeCloseTo(0.00327, 5);
});

test("the curve of the needed luminosity goes on where it would take toys", async () => {
  const { plot } = await run(scanOf("{signal: [$v, 1], background: [100, 300]}", "[5, 10, 100, 200]"));
  const curves = plot("all", "luminosity").layers.filter(
    ({ mark, label }) => mark === "line" && label.includes("exclusion"),
  );
  expect(curves.map(({ dash }) => dash)).toEqual([undefined, "dotted"]);
  for (const point of [0, 1, 2, 3]) expect(curves.some(({ y }) => y[point] > 0)).toBe(true);
});

test("a plane's map and the exported tables hold σ × BR, which for a count does not depend on the model's", async () => {
  const { outcomes, plot, of } = await run(`parameters: {luminosity: 10 /fb, xs: 1, m: 1}
---
${sample("zp", 0, "cross_section: $xs fb")}
${sample("top", 0, "yield: 400")}
histogram: h
of: x1
bins: [-9, 9]
signal: zp
background: top
---
likelihood: l
histogram: h
---
limit: mu
likelihood: l
method: asymptotic
---
scan: grid
of: mu
over: {xs: [2, 4, 8], m: [1, 2]}
along: [xs, m]
---
style: s
labels: {m: "m_{Z} [GeV]"}`);
  // The limit is near 1.96 √b events, which at 10 fb⁻¹ is 3.92 fb, and a few per cent more for Poisson counts.
  const limit = of("mu").result.expected[2];
  expect(limit / 3.92).toBeCloseTo(1.03, 1);
  for (const value of plot("grid", "map").layers[0].z.flat()) expect(value / limit).toBeCloseTo(1, 2);

  const table = readHepData(toHepData("T", outcomes)).find(({ name }) => name === "grid limits of mu");
  expect(table.independent_variables.map(({ header }) => header)).toEqual([
    { name: "xs" },
    { name: "$m_{Z}$", units: "GeV" },
  ]);
  const { header, values } = table.dependent_variables[1];
  expect(header).toEqual({ name: "Expected 95% CL upper limit on σ × BR", units: "fb" });
  const [{ asymerror: inner }, { asymerror: outer }] = values[5].errors;
  const bands = [outer.minus, inner.minus, 0, inner.plus, outer.plus].map((offset) => values[5].value + offset);
  expect(bands).toEqual(of("mu").result.expected.map((mu) => expect.closeTo(mu, 2)));

  const latex = toLatex(outcomes);
  expect(latex).toMatch(/Samples.*upper limits of mu on/s);
  expect(latex).not.toMatch(/Smallest|Normalisation|Entries/);
});

test("one outlier does not flatten a closure plot", () => {
  const shares = (sums, variances = [0, 0]) => ({ edges: [0, 1, 2], sums, variances });
  const [signal, background] = [shares([0.2, 0.8]), shares([0.6, 0.4])];
  const [plot] = closurePlots({
    closure: [{ feature: "x", signal, background, reweighted: shares([0.2, 90], [0, 8100]) }],
  });
  expect(plot.y.domain[1]).toBeCloseTo(1.2);
});

test("the parameters of the simulation's error have a paper's names, with bins counted from 1", () => {
  const names = ["mu", "sr_2_background_simulation[5]", "sr_signal_simulation", "staterror_sr[0]", "mu_top"];
  expect(names.map(parameterLabel)).toEqual(["μ", "MC stat., sr_2 bin 6", "Signal MC stat., sr", ...names.slice(3)]);
});
