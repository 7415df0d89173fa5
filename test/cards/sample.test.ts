import { describe, expect, test } from "vitest";
import { makeFolder, makeSource, runCards, runSource } from "../support/notebook.ts";
import { lhe } from "../support/samples.ts";

/** The weights sum to 4, and to 1 above x = 2. */
const files = {
  "a.csv": "x,w\n1,1\n2,2\n3,-1\n4,2\n",
  "b.csv": "x,w,extra\n5,4,0\n",
  "gaps.csv": "x,w\n1,1\n2,\n3,1\n",
  "swapped.csv": "w;x\n6;7\n",
  "named.csv": "x,w\ntop,3\nwz,4\n",
  "empty.csv": "x,w\n",
};
const run = (cards, options) => runCards(cards, { files, ...options });
const sample = (keys, luminosity = "10 /fb") => `parameters: {luminosity: ${luminosity}}\n---\n{sample: s, ${keys}}`;

describe("normalisation", () => {
  test.each([
    ["file: a.csv, weight: w", 4],
    ["file: a.csv, weight: w, k_factor: 2", 8],
    ["file: a.csv, weight: w, cut: x > 2, yield: 7", 7],
    ["file: a.csv, cut: x > 3, cross_section: 2 fb", 5],
    ["file: a.csv, weight: w, cut: x > 2, cross_section: 2 pb, k_factor: 1.5", 7500],
    ["file: [a.csv, b.csv], weight: w, cut: x > 4, cross_section: 2 fb", 10],
    ["file: [a.csv, a*.csv, empty.csv], weight: w", 4],
    ["file: [empty.csv, named.csv], weight: w, cut: x == 'top'", 3],
    ["file: [a.csv, swapped.csv], weight: w", 10],
    ["file: gaps.csv, weight: w, cut: x != 2", 2],
    ["file: a.csv", null],
  ])("%s", async (keys, expected) => {
    const { s } = await run(sample(keys));
    expect(s.yield).toEqual(expected && expect.closeTo(expected, 9));
  });

  test.each(["weight: w", "yield: 4", "cross_section: 0.4 fb"])(
    "another luminosity scales a sample with %s",
    async (keys) => {
      const { s } = await run(sample(`file: a.csv, ${keys}`), { overrides: { luminosity: "30 /fb" } });
      expect(s.yield).toBeCloseTo(12, 9);
    },
  );

  test("from joins samples with their weights, and then applies its own steps", async () => {
    const { both, rescaled } = await run(`
      {sample: one, file: a.csv, yield: 8, define: {y: 2 * x}}
      ---
      {sample: two, file: b.csv, weight: w, define: {y: 0}}
      ---
      {sample: both, from: [one, two], cut: x > 3, weight: x}
      ---
      {sample: rescaled, from: both, cut: y > 0, yield: 3}`);
    expect(both.parts.map((part) => part.yield)).toEqual([8, 20]);
    expect([both.cutflow[0].yield, both.columns.y.sum]).toEqual([40, 8]);
    expect([rescaled.events, rescaled.yield, rescaled.cutflow[0].yield]).toEqual([1, 3, 10.5]);
  });

  describe("of LHE files", () => {
    const files = {
      "mean1.lhe": lhe([2, 2], 2),
      "mean2.lhe": lhe([2.2, 2.2, 2.2, 2.2, 2.2, 2.2], 2.2),
      "sum1.lhe": lhe([1, 1], 2, { strategy: 3 }),
      "sum2.lhe": lhe([0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25], 2, { strategy: 3 }),
      "other.lhe": lhe([3, 3], 3, { errorPb: 0.01 }),
      "rough.lhe": lhe([3, 3], 3, { errorPb: 0.5 }),
      "open.lhe": lhe([5, 7], 1, { strategy: 1, errorPb: 1 }),
    };

    test.each([
      ["file: mean1.lhe", 2000],
      ["file: mean*.lhe", 2150],
      ["file: mean1.lhe, k_factor: 1.5", 3000],
      ["file: mean1.lhe, weight: weights.up", 4000],
      ["file: mean1.lhe, weight: weights.up, cross_section: 3 fb", 6],
      ["file: mean1.lhe, weight: 0.9", 1800],
      ["file: mean1.lhe, weight: 0.9 * weight", 1800],
      ["file: open.lhe, cross_section: 3 fb", 3],
      ["file: open.lhe, yield: 9", 9],
      ["file: [mean1.lhe, rough.lhe]", 2500],
      ["file: [mean1.lhe, other.lhe], cross_section: 3 fb", 3],
      ["from: t, weight: weights.up / weight}\n---\n{sample: t, file: mean1.lhe", 4000],
    ])("%s", async (keys, expected) =>
      expect((await run(sample(keys, "1 /fb"), { files })).s.yield).toBeCloseTo(expected, 6),
    );

    test("runs of different sizes give events of equal weight", async () => {
      const { s } = await run(sample("file: sum*.lhe", "1 /fb"), { files });
      expect([s.yield, s.effective_events]).toEqual([expect.closeTo(2000, 6), expect.closeTo(10, 9)]);
    });

    test("files of different processes can be inspected, and are refused once the yield is needed", async () => {
      const cards = sample("file: [mean1.lhe, other.lhe]");
      expect((await run(cards, { files })).s).toMatchObject({ events: 4, yield: null });
      await expect(run(`${cards}\n---\n{histogram: h, of: scale, signal: s}`, { files })).rejects.toThrow(
        /mean1\.lhe .* other\.lhe .* with from.*cross_section/,
      );
    });

    test("an alternative weight may not multiply the nominal one", () =>
      expect(run(sample("from: t, weight: weights.up}\n---\n{sample: t, file: mean1.lhe"), { files })).rejects.toThrow(
        /Divide it by "weight"/,
      ));

    test.each([
      ["file: mean1.lhe, k_factor: 1.5", 3000],
      ["file: mean1.lhe, weight: weights.up, cross_section: 3 fb", 6],
      ["file: mean1.lhe, yield: 1", undefined],
      ["from: [t, u]}\n---\n{sample: t, file: mean1.lhe}\n---\n{sample: u, file: other.lhe, k_factor: 2", 8000],
      ["from: [t, u]}\n---\n{sample: t, file: mean1.lhe}\n---\n{sample: u, file: mean1.lhe, reuse: true", 4000],
    ])("the cross-section with %j", async (keys, fb) =>
      expect((await run(sample(keys), { files })).s.cross_section_fb).toEqual(fb && expect.closeTo(fb, 6)),
    );

    test("a scan over masses draws the limit on the files' own cross-sections", async () => {
      const masses = Object.fromEntries([1, 2].map((pb) => [`m${pb}.lhe`, lhe(Array(200).fill(pb), pb)]));
      const cards = `
        parameters: {luminosity: 0.01 /fb, mass: 1}
        ---
        {sample: s, file: m$mass.lhe}
        ---
        {sample: b, generate: {events: 400, gaussian: {mean: 100}}, define: {scale: x1}, yield: 100}
        ---
        {classifier: c, signal: s, background: b, score: scale}
        ---
        {likelihood: l, classifier: c}
        ---
        {limit: mu, likelihood: l, method: asymptotic}
        ---
        {scan: masses, of: mu, over: {mass: [1, 2]}}`;
      const { outcomes, problems, results } = await runSource(makeSource(cards, { files: masses }));
      expect(problems).toEqual([]);
      expect(results.masses.points.map((point) => Math.round(point.results.mu.crossSectionFb))).toEqual([1000, 2000]);
      const { plots } = outcomes.find(({ name }) => name === "masses").report;
      expect(plots.map((plot) => plot.y.title).join()).toMatch(/σ × BR/);
    });

    test("an ambiguous cross-section can be inspected, and is refused once the yield is needed", async () => {
      const { s } = await run(sample("file: open.lhe"), { files });
      expect([s.events, s.yield]).toEqual([2, null]);
      for (const use of [
        "{histogram: h, of: scale, signal: s}",
        "{sample: t, file: mean1.lhe}\n---\n{sample: u, from: [s, t]}",
      ]) {
        await expect(run(`${sample("file: open.lhe")}\n---\n${use}`, { files })).rejects.toThrow(
          /open\.lhe.*cross_section/,
        );
      }
    });
  });
});

describe("a search", () => {
  const search = (data, { method = "score: x1", define = "{y: x1}" } = {}) => `
    {sample: s, generate: {events: 2000, gaussian: {mean: 1}}, define: ${define}, yield: 1}
    ---
    {sample: b, generate: {events: 2000, gaussian: {}}, define: {y: x1}, yield: 0.5}
    ---
    {classifier: c, signal: s, background: b, ${method}}
    ---
    {likelihood: l, classifier: c, observed: data}
    ---
    {histogram: h, of: x1, background: b, observed: data}
    ---
    {sample: data, ${data}}`;
  const files = { "two.csv": "x1\n1\n2\n", "none.csv": "x1,x2\n", "numpy.txt": "# x1 x2\n" };

  test("that sees no event excludes -ln 0.05 events", async () => {
    const cards = `${search("file: two.csv, cut: x1 > 9")}\n---\n{limit: mu, likelihood: l}`;
    const { data, mu } = await run(cards, { files });
    expect([data.events, data.warnings]).toEqual([0, []]);
    expect(Math.abs(mu.observed / -Math.log(0.05) - 1)).toBeLessThan(0.05);
  });

  test.each([
    ["file: none.csv", "features: [x1], method: trees, trees: 5"],
    ["file: numpy.txt", "features: [x1], method: network, layers: [4]"],
    ["from: [one, two]}\n---\n{sample: one, file: none.csv}\n---\n{sample: two, file: numpy.txt", "method: exact"],
  ])("takes %j as no observed event", async (data, method) => {
    const { l, h } = await run(search(data, { method }), { files });
    expect(new Set([...l.channels[0].observed, ...h.observed.values])).toEqual(new Set([0]));
  });

  test.each([
    "file: two.csv, cut: x1 > 9, yield: 1",
    "generate: {events: 9, gaussian: {}}, cut: x1 > 9",
    "file: two.csv, cut: x1 > 9}\n---\n{histogram: g, of: x1, signal: data",
  ])("refuses %j at its cut", async (data) => {
    const source = makeSource(search(data), { files });
    const { problems } = await runSource(source);
    expect(problems.map(({ span }) => source.cells[0].slice(span.start, span.end))).toEqual(["x1 > 9"]);
  });

  test("checks empty data again once nothing observes them", async () => {
    const folder = makeFolder(files);
    await run(search("file: none.csv"), { folder });
    await expect(run("{sample: data, file: none.csv}", { folder })).rejects.toThrow(/hold no events/);
  });

  test("is trained again only for a definition that it uses", async () => {
    const folder = makeFolder(files);
    const trains = async (define) => {
      const source = makeSource(search("file: two.csv", { method: "score: y", define }), { folder });
      return (await runSource(source, { names: ["c"] })).computed.includes("c");
    };
    expect([await trains("{y: x1}"), await trains("{y: x1, z: 2}"), await trains("{y: 2 * x1}")]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test("plots no data beside a simulation at another luminosity", async () => {
    const cards = `\n    parameters: {luminosity: 1 /fb}\n    ---${search("file: two.csv")}`;
    const options = { files, names: ["h"], overrides: { luminosity: "2 /fb" } };
    await expect(run(cards, options)).rejects.toThrow(/cannot follow another/);
  });
});

test("the cutflow has counts, yields and errors for each named step", async () => {
  const { s } = await run(sample("file: a.csv, weight: w, cut: {first: x > 1, second: x < 4}"));
  expect(s.cutflow).toEqual([
    { step: "All events", events: 4, yield: 4, yield_error: Math.sqrt(10), efficiency: 1 },
    { step: "first", events: 3, yield: 3, yield_error: 3, efficiency: 0.75 },
    { step: "second", events: 2, yield: 1, yield_error: Math.sqrt(5), efficiency: 0.25 },
  ]);
  expect(s.effective_events).toBeCloseTo(1 / 5, 12);
});

test("a definition may replace a column, or have any name", async () => {
  const { s } = await run(sample("file: a.csv, define: {x: x / 2, constructor: x + 1}, cut: constructor > 2"));
  expect(s.columns.constructor).toMatchObject({ sum: 5.5, min: 2.5, max: 3 });
});

test.each([
  ["file: a.csv, cut: x > 9", /empty: none of its 4 events is left after "x > 9"/],
  ["file: empty.csv", /hold no events/],
  ["file: gaps.csv, weight: w", /event 2 of gaps\.csv is missing/],
  ["file: gaps.csv, weight: w, cut: x != 2, cross_section: 1 fb", /before the cut/],
  ["file: a.csv, weight: -w, yield: 1", /less than zero/],
  ["file: a.csv, weight: 'where(x < 4, 0.1, -0.3)', yield: 1", /sum to zero/],
  ["file: a.csv}\n---\n{histogram: h, of: x, background: [s, s]", /listed twice/],
  ["file: [b.csv, a.csv], cut: extra > 0", /missing from a\.csv/],
  ["file: a.csv, cross_section: 2", /its unit/],
  ["file: a.csv, cross_section: 2 fb, yield: 1", /not both/],
  ["file: a.csv, k_factor: 2", /Add cross_section/],
  ["file: a.csv, define: {p: q, q: x}", /before it is defined/],
  ["yield: 1", /exactly one of file/],
  ["generate: {events: 1e9, gaussian: {}}", /past the limit/],
  ["generate: {events: 9, gaussian: {mean: [0, 1], dim: 3}}", /3 dimensions in one place and 2/],
  ["generate: {events: 9, gaussian: {covariance: [[1, 2], [2, 1]]}}", /positive definite/],
  ["generate: {events: 9, gaussian: {covariance: [[1, 0.5], [0, 1]]}}", /symmetric/],
  ["generate: {events: 9, density: x1, range: [-1, 1]}", /not negative/],
  ["from: [t, u]}\n---\n{sample: t, file: a.csv}\n---\n{sample: u, file: a.csv, yield: 1", /"t" has no normalisation/],
  ["from: [t, t]}\n---\n{sample: t, file: a.csv", /listed twice/],
])("refuses %j", (keys, message) => expect(run(sample(keys))).rejects.toThrow(message));

test("a card's faults are all reported at once, each at its key and none twice", async () => {
  const source = makeSource(
    "sample: s\nfile: a.csv\ndefine: {p: xx, q: p + 1}\ncut: [q > 0, x >]\ncross_section: 2 fb",
    { files },
  );
  const { problems } = await runSource(source);
  const places = problems.map(({ span }) => source.cells[0].slice(span.start, span.end));
  expect(places.sort()).toEqual(["2 fb", "x >", "xx"]);
});

test("the numbers do not depend on the number of threads", async () => {
  const cards = "{sample: s, generate: {events: 2e5, gaussian: {dim: 6}}, cut: x1 > 0, weight: x2**2}";
  const [one, three] = await Promise.all([1, 3].map((threads) => runCards(cards, { threads, folder: makeFolder() })));
  expect(three).toEqual(one);
});
