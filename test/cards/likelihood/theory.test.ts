import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { variationsOf } from "../../../src/analysis/templates/weight-sets.ts";
import { makeFolder, runCards } from "../../support/notebook.ts";

/** Two bins of 200 events, in each of which the events alternate between two kinds. */
const ROWS = Array.from({ length: 400 }, (_, row) => ({ x: row < 200 ? 0.5 : 1.5, odd: row % 2 }));
const table = ["x,odd,w", ...ROWS.map(({ x, odd }) => `${x},${odd},2`)].join("\n");

const notebook = (effect, { bins = "[0, 1, 2]", define = "{}", cut = "true" } = {}) => `
{sample: b, file: b.csv, weight: w, define: ${define}}
---
{sample: s, generate: {events: 500, gaussian: {mean: 1, dim: 1}}, define: {x: x1}, yield: 30}
---
{histogram: h, of: x, bins: ${bins}, signal: s, background: b}
---
{likelihood: l, histogram: h, cut: "${cut}", systematics: {t: {samples: b, ${effect}}}}
`;
const folder = makeFolder({ "b.csv": table });
const run = async (...given) => (await runCards(notebook(...given), { folder })).l;
const factorsOf = async (...given) => (await run(...given)).systematics[0].factors;
const near = (up, down) => ({ up: expect.closeTo(up, 9), down: expect.closeTo(down, 9) });

describe("the spread is that of the templates", () => {
  test("an envelope leaves out what cancels between events", async () => {
    // For each event the extremes are ±20%, but the first two members leave the yield as it is.
    const members = '"[0.8 + 0.4 * odd, 1.2 - 0.4 * odd, 1.1, 0.95]"';
    expect(await factorsOf(`envelope: ${members}`)).toEqual(near(1.1, 0.95));
    expect(await factorsOf('envelope: ["[1.02, 1.1]", 1.05]')).toEqual(near(1.1, 1));
  });

  test("replicas give their standard deviation, about their own mean", async () => {
    expect(await factorsOf("replicas: [1.0, 1.1, 1.2]")).toEqual(near(1.1, 0.9));
    expect(await factorsOf("replicas: [1.8, 2, 2.2], central: 2")).toEqual(near(1.1, 0.9));
  });

  test("eigenvectors add in quadrature", async () => {
    expect(await factorsOf("hessian: [1.03, 0.96]")).toEqual(near(1.05, 0.95));
    expect(await factorsOf("hessian: [1.01, 0.95, 0.98, 1.06], pairs: true")).toEqual(near(1.05, 0.95));
    expect((await factorsOf("hessian: [1.03, 0.96], level: 90%")).up).toBeCloseTo(1 + 0.05 / 1.644854, 6);
  });

  test("a split set has a parameter for each eigenvector", async () => {
    const { systematics, warnings } = await run("hessian: [1.03, 0.96], split: true");
    expect(systematics.map(({ name, factors }) => [name, factors])).toEqual([
      ["t.1", near(1.03, 0.97)],
      ["t.2", near(0.96, 1.04)],
    ]);
    expect(warnings).toEqual([]);
  });

  test("replicas keep their covariance over bins and regions, in a few parameters", async () => {
    const replicas = Array.from(
      { length: 12 },
      (_, at) => `1 + ${0.03 * Math.sin(at * at)} + ${0.05 * Math.cos(at)} * (x - 1)`,
    );
    const cards = (split) => `${notebook("rate: 1%")}
---
{systematics: pdf, effects: {pdf: {samples: b, replicas: [${replicas}], split: ${split}}}}
---
{likelihood: low, histogram: h, cut: x < 1, systematics: pdf}
---
{sample: more, from: s, cut: x > 1, yield: 40}
---
{histogram: top, of: x, bins: [1, 2], signal: more, background: b}
---
{likelihood: high, histogram: top, systematics: pdf}
---
{likelihood: both, combine: [low, high]}
---
{limit: mu, likelihood: both, method: asymptotic}`;
    const [few, all] = [await runCards(cards(false), { folder }), await runCards(cards(true), { folder })];
    expect(few.both.fit.pulls.map(({ name }) => name).sort()).toEqual(["pdf", "pdf.2"]);
    expect(all.both.fit.pulls).toHaveLength(12);
    // The two agree to first order in the errors, which are a few percent.
    expect(few.mu.expected[2] / all.mu.expected[2]).toBeCloseTo(1, 2);
  });

  test("members that tilt the distribution do not pass for a rate", async () => {
    const [systematic] = (await run("envelope: [0.8 + 0.2 * x, 1.2 - 0.2 * x]")).systematics;
    expect(systematic).toMatchObject({ factors: near(1, 1), changesShape: true });
  });

  test("regions that a member moves apart stay anticorrelated", async () => {
    const effect = "envelope: [0.8 + 0.3 * x, 1.2 - 0.3 * x]";
    expect(await factorsOf(effect, { cut: "x > 1" })).toEqual(near(1.25, 0.75));
    expect(await factorsOf(effect, { cut: "x < 1" })).toEqual(near(0.95, 1.05));
  });

  test.each(["envelope: [1 + 0.2 * x, 1 - 0.2 * x]", "factor: {up: 1 + 0.2 * x}", "shift: {up: {w: w * (1 + x)}}"])(
    "shape_only keeps the yield under %s",
    async (effect) => {
      const [systematic] = (await run(`${effect}, shape_only: true`)).systematics;
      expect(systematic).toMatchObject({ factors: near(1, 1), changesShape: true });
      expect((await run(`${effect}, shape_only: true`, { bins: "[0, 2]" })).warnings[0]).toMatch(/changes nothing/);
    },
  );
});

test("in every bin, the two ends of an envelope are the extremes of the members", () => {
  const yields = fc.array(fc.double({ min: 1, max: 100, noNaN: true }), { minLength: 4, maxLength: 4 });
  const property = fc.property(yields, fc.array(yields, { minLength: 2, maxLength: 6 }), (nominal, members) => {
    const sums = (own) => ({ yields: own, variances: own });
    const set = { name: "t", kind: "envelope", sigmas: 1, members: members.map(sums), changes: members.map(() => 0) };
    const [{ up, down }] = variationsOf(set, sums(nominal));
    for (const [bin, value] of nominal.entries()) {
      const [all, ends] = [members.map((member) => member[bin]), [up.yields[bin], down.yields[bin]]];
      expect(Math.max(...ends)).toBeCloseTo(Math.max(value, ...all), 9);
      expect(Math.min(...ends)).toBeCloseTo(Math.min(value, ...all), 9);
    }
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["factor: max(scale_weights)", /"envelope"/],
  ["factor: {up: max(LHEScaleWeight), down: min(LHEScaleWeight)}", /picks another weight for each event/],
  ['factor: {up: "max(LHEScaleWeight[0], LHEScaleWeight[1])"}', /picks another weight for each event/],
  ["factor: {up: LHEScaleWeight}", /write "envelope: LHEScaleWeight"/],
  ["envelope: 1.1", /cannot make a spread/],
  ['envelope: "LHEScaleWeight[5:9]"', /holds no weights/],
  ['envelope: "LHEScaleWeight[[true, odd == 0]]"', /holds 1 weights for event 2 of sample "b", and 2 for/],
  ['envelope: "LHEScaleWeight / odd"', /is Infinity for event 1 /],
  ["envelope: [50, 60]", /whole weights, divide them/],
  ["hessian: [1.1, 0.9, 1], pairs: true", /do not make pairs/],
  [`hessian: [${Array.from({ length: 20 }, (_, at) => 1.1 + at / 1000)}]`, /Name their central member/],
  ["envelope: {group: scale}", /Only LHE files have groups/],
  ["rate: 5%, shape_only: true", /"shape_only" goes with/],
  ["envelope: LHEScaleWeight, split: true", /"split" goes with replicas, hessian/],
])("%s is refused", async (effect, message) => {
  // No file has such a list, so it is made of a column with that kind of name.
  const files = { "b.csv": table.replace("x,odd,w", "x,odd,scale_weight") };
  const cards = notebook(effect, {
    define: '{w: scale_weight, LHEScaleWeight: "[scale_weight / 1.9, scale_weight / 2.1]"}',
  });
  await expect(runCards(cards, { files })).rejects.toThrow(message);
});

test("a weight that is held to a bound is still a factor", async () => {
  const files = { "b.csv": table.replace("x,odd,w", "x,ps_weight,w") };
  const { l } = await runCards(notebook('factor: {up: "1 + min(ps_weight, 0.2)"}'), { files });
  expect(l.systematics[0].factors.up).toBeCloseTo(1.1, 9);
});

describe("the weight groups of an LHE file", () => {
  const weights = { a: 1, b: 1.2, c: 0.9, d: 1.5, e: 1.545, f: 1.44 };
  const declared = (ids) => [...ids].map((id) => `<weight id="${id}"> ${id} </weight>`).join("\n");
  const event = (weight) => `<event>
1 1 ${weight} 100 0.0078 0.118
23 1 0 0 0 0 0 0 10 91.7 91.2 0 9
<rwgt>
${Object.entries(weights)
  .map(([id, factor]) => `<wgt id="${id}"> ${factor * weight} </wgt>`)
  .join("\n")}
</rwgt>
</event>`;
  const own = makeFolder();
  fs.writeFileSync(
    path.join(own, "z.lhe"),
    `<LesHouchesEvents version="3.0">
<header><initrwgt>
<weightgroup name="Central scale variation" combine="envelope">${declared("abc")}</weightgroup>
<weightgroup type='other PDF' combine="hessian">${declared("def")}</weightgroup>
</initrwgt></header>
<init>
2212 2212 6500 6500 0 0 0 0 -4 1
20 0.1 20 1
</init>
${Array.from({ length: 40 }, (_, at) => event(at % 2 ? 10 : 30)).join("\n")}
</LesHouchesEvents>
`,
  );
  const cards = (effect) => `
    {sample: z, file: z.lhe, yield: 100}
    ---
    {histogram: h, of: "len(particles.pt)", bins: [0, 2], background: z}
    ---
    {likelihood: l, histogram: h, systematics: {t: {${effect}}}}`;

  test.each([
    ["envelope: {group: Central scale variation}", near(1.2, 0.9)],
    ["envelope: [weights.b, weights.c / weight]", near(1.2, 0.9)],
    ["hessian: {group: other PDF}", near(1.05, 0.95)],
  ])("%s is taken relative to the right weight", async (effect, factors) => {
    expect((await runCards(cards(effect), { folder: own })).l.systematics[0].factors).toEqual(factors);
  });

  test("a wrong name lists the groups", async () => {
    await expect(runCards(cards("envelope: {group: scale}"), { folder: own })).rejects.toThrow(/Central scale/);
  });
});

test("a classifier and a mixture take an envelope as they take its two members", async () => {
  const [envelope, factor] = [
    "envelope: [1.1 + 0.01 * x1, 0.9 - 0.01 * x1]",
    "factor: {up: 1.1 + 0.01 * x1, down: 0.9 - 0.01 * x1}",
  ];
  const likelihoods = ["classifier: c", "mixture: m"].flatMap((source, at) =>
    [envelope, factor].map(
      (effect, kind) =>
        `{likelihood: l${at}${kind}, ${source}, observable: plain, systematics: {t: {samples: b, ${effect}}}}`,
    ),
  );
  const results = await runCards(
    [
      "{sample: s, generate: {events: 3000, gaussian: {mean: 0.5, dim: 1}}, yield: 100}",
      "{sample: b, generate: {events: 3000, gaussian: {mean: -0.5, dim: 1}}, yield: 1000}",
      "{classifier: c, signal: s, background: b, score: x1}",
      "{mixture: m, components: {s: k, b: 1}, free: {k: [0, 3]}, method: exact}",
      ...likelihoods,
    ].join("\n---\n"),
  );
  for (const source of [0, 1]) {
    const [set, plain] = [0, 1].map((kind) => results[`l${source}${kind}`]);
    expect(set.systematics[0].factors).toEqual(
      near(plain.systematics[0].factors.up, plain.systematics[0].factors.down),
    );
    expect(set.fit.pulls[0].error).toBeCloseTo(plain.fit.pulls[0].error, 6);
  }
});
