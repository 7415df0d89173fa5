import { expect, test } from "vitest";
import { makeSource, runCards, runSource } from "../../support/notebook.ts";

/** pyhf's median limit on signal events over a background of 100. */
const LIMIT = 20.9005;
const scanOf = (keys) => `parameters: {s: 10, b: 100, mass: 1, luminosity: 1 /fb}
---
likelihood: l
counts: {signal: [$s], background: [$b]}
---
limit: mu
likelihood: l
method: asymptotic
---
significance: z
likelihood: l
method: asymptotic
---
scan: all
${keys}`;
const scan = async (keys, options = {}) => (await runCards(scanOf(keys), { ...options, names: ["all"] })).all;

test("points keep their order, on any number of threads, and the crossing does not depend on it", async () => {
  const keys = "of: [mu, z]\nover: {s: [100, 1, 1000, 10, 10000]}";
  const { points, crossing } = await scan(keys, { threads: 2 });
  for (const { parameters, results } of points)
    expect((results.mu.expected[2] * parameters.s) / LIMIT).toBeCloseTo(1, 3);
  expect(points.map(({ parameters }) => parameters.s)).toEqual([100, 1, 1000, 10, 10000]);
  expect(crossing.expected / LIMIT).toBeCloseTo(1, 3);
  expect(points).toEqual((await scan(keys)).points);
});

test("a limit falls with the luminosity, in whatever unit", async () => {
  const { points, dimensions } = await scan("of: mu\nover: {luminosity: [1 /fb, 4000 /pb, 1 /ab]}");
  expect(dimensions[0].positions).toEqual([1, 4, 1000]);
  const limits = points.map(({ results }) => results.mu.expected[2]);
  expect(limits).toEqual(limits.toSorted((a, b) => b - a));
  expect(limits[2] / ((1.96 * Math.sqrt(1e5)) / 1e4)).toBeCloseTo(1, 2);
});

test("a table of points reads as people save it, and a misspelt column is refused", async () => {
  const listed = await scan("of: mu\npoints: [{mass: 1, s: 40.5}, {mass: 2, s: 10}]");
  const files = { "p.csv": "Signal points\n\nMass;s;note\n1;40,5;first\n2;10;second\n" };
  expect((await scan("of: mu\npoints: p.csv", { files })).points).toEqual(listed.points);
  expect(listed.crossing.expected).toBeCloseTo(1 + Math.log(40.5 / LIMIT) / Math.log(4.05), 3);
  await expect(scan("of: mu\npoints: p.csv", { files: { "p.csv": "mas,s\n1,2\n" } })).rejects.toThrow(
    /Rename it "mass"/,
  );
});

test("contours of scattered points follow the true boundary, and stay among the points", async () => {
  const points = Array.from({ length: 80 }, (_, i) => ({
    s: 100 + ((i * 37) % 80) * 3,
    b: 4000 + ((i * 53) % 80) * 150,
  }));
  const [{ expected, inner }] = (await scan(`of: mu\npoints: ${JSON.stringify(points)}\nalong: [s, b]`)).contours;
  const vertices = expected.x.map((s, i) => [s, expected.y[i]]).filter(([s]) => Number.isFinite(s));
  expect(vertices.length).toBeGreaterThan(5);
  for (const [s, b] of vertices) expect(Math.abs(s / (1.96 * Math.sqrt(b)) - 1)).toBeLessThan(0.05);
  for (const b of inner.y.filter(Number.isFinite)) expect(b >= 3999 && b <= 15851).toBe(true);
});

test("one failed point is reported, keeps the others, and is tried again", async () => {
  const cards =
    "parameters: {n: 1}\n---\nsample: s\nfile: t$n.csv\nweight: w\n---\nscan: all\nof: s\nover: {n: [1, 2, 3, 4]}";
  const source = makeSource(cards, { files: { "t1.csv": "w\n1\n", "t3.csv": "w\nNaN\n", "t4.csv": "w\n4\n" } });
  const { all } = (await runSource(source)).results;
  expect(all.points.map(({ results }) => results.s?.yield)).toEqual([1, undefined, undefined, 4]);
  expect(all.warnings.slice(0, 2)).toEqual([
    expect.stringMatching(/n = 2 failed.*t2\.csv/),
    expect.stringMatching(/n = 3 failed.*weight/),
  ]);
  expect((await runSource(source)).computed).toEqual(["all"]);
});

test("draws bands, overlays and baselines", async () => {
  const keys =
    "of: [mu, z]\nover: {s: [5, 20, 40], b: [90, 100, 110]}\nband: b\noverlay: [{label: ATLAS, x: 12}, {label: CMS, file: c.csv, figure: exclusion}]";
  const { outcomes } = await runSource(makeSource(scanOf(keys), { files: { "c.csv": "s,z\n5,1\n40,2\n" } }), {
    names: ["all"],
  });
  const labels = Object.fromEntries(
    outcomes[0].report.plots.map(({ id, layers }) => [id, layers.map(({ label }) => label)]),
  );
  expect(labels.limit).toEqual(expect.arrayContaining(["Expected ±1σ", "b = 90, 100, 110", "ATLAS"]));
  expect(labels.exclusion).toEqual(expect.arrayContaining(["MLL", "CMS"]));
  expect(outcomes[0].result.crossing.at).toEqual({ b: 100 });
});

test.each([
  ["of: mu\nover: {mas: [1, 2]}", /Did you mean "mass"/],
  ["of: mu\nover: {luminosity: [100, 300]}", /\/fb/],
  ["of: mu\nover: {s: {from: 1, to: 9, steps: 9000}, b: {from: 1, to: 9, steps: 9000}}", /past the limit of 20,000/],
  ["of: all\nover: {s: [1, 2]}", /cycle/],
  ["of: mu", /needs over/],
])("%j is refused", (keys, message) => expect(scan(keys)).rejects.toThrow(message));

test("the quoted line follows the notebook's own values, after an edit too", async () => {
  const cards = scanOf("of: mu\nover: {s: [5, 20, 40], b: [100, 200]}");
  const source = makeSource(cards);
  expect((await runSource(source, { names: ["all"] })).results.all.crossing.at).toEqual({ b: 100 });
  const edited = await runSource({ ...source, cells: [cards.replace("b: 100", "b: 200")] }, { names: ["all"] });
  expect(edited.results.all.crossing.at).toEqual({ b: 200 });
  expect(edited.outcomes[0].report.headline).toContain("for b = 200");
  const { crossing } = await scan("of: mu\nover: {s: [5, 40], luminosity: [2 /fb, 3 /fb, 1000 /pb]}\nalong: s");
  expect(crossing.at).toEqual({ luminosity: "1000 /pb" });
});

test("a rate that follows two parameters is no axis, wherever its column stands", async () => {
  const points = [1, 2, 3].flatMap((mass) => [90, 100, 110].map((b) => ({ mass, s: b / mass ** 2, b })));
  const { dimensions } = await scan(`of: mu\npoints: ${JSON.stringify(points)}`);
  expect(dimensions.map(({ name }) => name)).toEqual(["mass", "b"]);
});

test("descending, repeated, single and named points give the same crossing or none", async () => {
  const crossingAt = async (values) => (await scan(`of: mu\nover: ${values}`)).crossing?.expected;
  expect((await crossingAt("{s: [100, 10, 10, 1]}")) / LIMIT).toBeCloseTo(1, 3);
  expect(await crossingAt("{s: [10]}")).toBeNull();
  expect(await crossingAt("{mass: [light, heavy]}")).toBeUndefined();
});

test.each([
  ["Mass [GeV],s\n1,2\n", /Rename it "mass"/],
  ["mass_GeV,s\n1,2\n", /Rename it "mass"/],
  ["mass,Mass\n1,2\n", /Two columns/],
])("the points %j are refused", (table, message) =>
  expect(scan("of: mu\npoints: p.csv", { files: { "p.csv": table } })).rejects.toThrow(message),
);

test("an overlay's file keeps its first row if it has no header", async () => {
  const files = { "c.csv": "5.5, 1.5\n40.5, 2.5\n" };
  const { overlays } = await scan("of: mu\nover: {s: [5, 40]}\noverlay: {label: CMS, file: c.csv}", { files });
  expect(overlays[0].layer).toMatchObject({ x: [5.5, 40.5], y: [1.5, 2.5] });
});

test("scans within scans count together against the limit, and a failed inner point is tried again", async () => {
  const nested = (inner, outer) => `of: inner\nover: {b: ${outer}}\n---\nscan: inner\nof: mu\nover: {s: ${inner}}`;
  const many = nested("{from: 1, to: 9, steps: 200}", "{from: 1, to: 9, steps: 9000}");
  await expect(scan(many)).rejects.toThrow(/1,800,000 points.*past the limit/);
  const source = makeSource(scanOf(nested("[10, none]", "[100, 200]")));
  await runSource(source, { names: ["all"] });
  expect((await runSource(source, { names: ["all"] })).computed).toEqual(["all"]);
});

test("a card that a scan planned first still states the notebook's own parameters", async () => {
  const cards = `parameters: {which: a}\n---\nscan: all\nof: mu\nover: {which: [a, b]}
---\nlimit: mu\nlikelihood: $which\nmethod: asymptotic
---\nlikelihood: a\ncounts: {signal: [5], background: [100]}
---\nlikelihood: b\ncounts: {signal: [9], background: [100]}`;
  const { outcomes } = await runSource(makeSource(cards));
  expect(outcomes.map(({ provenance }) => provenance.parameters.which)).toEqual(["a", "a", "a", "a"]);
});

test("a scan over a parameter that no card uses says so", async () => {
  expect((await scan("of: mu\nover: {mass: [1, 2]}")).warnings).toEqual([expect.stringMatching(/same result.*\$mass/)]);
  expect((await scan("of: mu\nover: {s: [1, 2]}")).warnings).toEqual([]);
});
