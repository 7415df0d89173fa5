import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { findPositiveRoot } from "../../src/numerics/roots.ts";
import { linearSteps, sum } from "../../src/numerics/vectors.ts";
import { mll, notebookOf } from "../support/cli.ts";
import { makeFolder, makeSource, runCards, runSource } from "../support/notebook.ts";
import { cards, expectWithin, gaussian, normalDensity, trueErrors } from "./mixtures.ts";

const asymptotic = { method: "asymptotic" };
const halfWidth = ([low, high]) => (high - low) / 2;
const samples = [gaussian("s", 1.5, 100_000, { yield: 300 }), gaussian("b", 0, 200_000, { yield: 6000 })];
const data = (signal) => ({
  sample: "data",
  generate: {
    events: 6000 + signal,
    mixture: [
      [signal, 1.5],
      [6000, 0],
    ].map(([weight, mean]) => ({ weight, gaussian: { mean, dim: 1 } })),
  },
});
const mixture = { mixture: "m", components: { s: "mu * yield", b: "yield" }, free: { mu: [0, 5] }, method: "exact" };
const classifier = { classifier: "c", signal: "s", background: "b", method: "exact" };
/** The error of μ in the unbinned likelihood, with or without a free background. */
const sigmaOfMu = (truth) =>
  trueErrors({
    rate: ({ mu, k = 1 }, x) => 300 * mu * normalDensity(x, 1.5) + 6000 * k * normalDensity(x),
    variance: () => 0,
    truth,
    events: 6000 + 300 * truth.mu,
    range: [-7, 9],
  }).mu.sigma;

describe("a search and a mixture of the same events", () => {
  test("give one significance, limit and fit, with systematics too", async () => {
    const systematics = { norm: { samples: "b", rate: "3%" }, scale: { shift: { up: { x1: "x1 + 0.01" } } } };
    const results = await runCards(
      cards(
        [...samples, data(300), classifier, mixture],
        [{ classifier: "c" }, { mixture: "m" }].flatMap((source, at) => [
          { likelihood: `l${at}`, ...source, observed: "data", systematics },
          { significance: `z${at}`, likelihood: `l${at}`, ...asymptotic },
          { limit: `u${at}`, likelihood: `l${at}`, ...asymptotic },
          { fit: `f${at}`, likelihood: `l${at}`, test: { mu: 0 }, ...asymptotic },
        ]),
      ),
    );
    for (const at of [0, 1]) {
      const [{ observed }, { best, interval, test: tested }] = [results[`z${at}`], results[`f${at}`]];
      expect([best.mu, ...interval.mu, tested.z]).toEqual(
        [observed.mu, ...observed.interval, observed.discovery].map((value) => expect.closeTo(value, 2)),
      );
      expect(results[`l${at}`].fit.pulls.map(({ name }) => name)).toEqual(expect.arrayContaining(["norm", "scale"]));
      expect(results[`l${at}`].goodness_of_fit.p).toBeGreaterThan(0.001);
    }
    // Both binnings keep 99% of the information, and so differ by 0.15σ.
    expectWithin(results.f0.best.mu, results.f1.best.mu, 0.5 * sigmaOfMu({ mu: 1 }));
    expectWithin(results.u1.expected[2] / results.u0.expected[2], 1, 0.03);
  });

  test("project the errors of the unbinned likelihood, and a free factor is measured too", async () => {
    const free = { k: { samples: "b", free: true } };
    const { plain, floating, projected } = await runCards(
      cards(
        [...samples, classifier, mixture],
        { likelihood: "l", classifier: "c", systematics: free },
        { likelihood: "mixed", mixture: "m" },
        { fit: "plain", mixture: "m", expected: { mu: 1 } },
        { fit: "floating", likelihood: "l", expected: { mu: 1 } },
        { limit: "projected", likelihood: "mixed", ...asymptotic },
      ),
    );
    expectWithin(halfWidth(plain.interval.mu) / sigmaOfMu({ mu: 1 }), 1, 0.02);
    expect(halfWidth(plain.supported.interval.mu)).toBeGreaterThan(halfWidth(plain.interval.mu));
    expectWithin(halfWidth(floating.interval.mu) / sigmaOfMu({ mu: 1, k: 1 }), 1, 0.02);
    expect(Object.keys(floating.best)).toEqual(["mu", "k"]);
    const qOf = (mu) =>
      sum(
        linearSteps(-7, 9, 1601).map((x) => {
          const [s, b] = [300 * mu * normalDensity(x, 1.5), 6000 * normalDensity(x)];
          return 0.02 * (s - b * Math.log1p(s / b));
        }),
      );
    expectWithin(projected.expected[2] / findPositiveRoot((mu) => qOf(mu) - 3.8415, 0.1), 1, 0.04);
  });
});

test("channels that a cut makes of a mixture combine to the whole, and a control region shares its factor", async () => {
  const free = { k: { samples: "background", free: true } };
  const channel = (name, cut) => ({ likelihood: name, mixture: "m", cut, systematics: free });
  const { parts, controlled } = await runCards(
    cards(
      [...samples, mixture, channel("low", "x1 < 0.5"), channel("high", "x1 >= 0.5")],
      { likelihood: "control", counts: { signal: 0, background: 1e9 }, systematics: free },
      { likelihood: "both", combine: ["low", "high"] },
      { likelihood: "all", combine: ["low", "high", "control"] },
      { fit: "parts", likelihood: "both", expected: { mu: 1 } },
      { fit: "controlled", likelihood: "all", expected: { mu: 1 } },
    ),
  );
  expectWithin(halfWidth(parts.interval.mu) / sigmaOfMu({ mu: 1, k: 1 }), 1, 0.02);
  expectWithin(halfWidth(controlled.interval.mu) / sigmaOfMu({ mu: 1 }), 1, 0.02);
});

test("a heavy background whose few events end under the signal gives no discovery", async () => {
  const fileOf = (count, xAt) => `x\n${Array.from({ length: count }, (_, at) => xAt((at + 0.5) / count)).join("\n")}\n`;
  // The truth has 1% of the background above 1, where 500 simulated events have none once in 150 times: 2.5σ.
  const files = {
    "s.csv": fileOf(400, (share) => 1 + share),
    "b.csv": fileOf(500, (share) => share),
    "data.csv": fileOf(10_000, (share) => (share < 0.99 ? share / 0.99 : 1 + (share - 0.99) * 100)),
  };
  const { z, f } = await runCards(
    cards(
      { sample: "s", file: "s.csv", yield: 30 },
      { sample: "b", file: "b.csv", yield: 10_000 },
      { sample: "data", file: "data.csv" },
      { ...mixture, method: "trees", features: ["x"], folds: 2 },
      { likelihood: "l", mixture: "m", observed: "data" },
      { significance: "z", likelihood: "l", ...asymptotic },
      { fit: "f", likelihood: "l", test: { mu: 0 }, ...asymptotic },
    ),
    { files },
  );
  expect(z.observed.discovery).toBeLessThan(2.5);
  expect(f.test.z).toBeLessThan(2.5);
});

describe("a limit on a combination", () => {
  const small = [gaussian("s", 1.5, 5000, { yield: 300 }), gaussian("b", 0, 20_000, { yield: 6000 })];
  const mixtureOf = (name, components, free) => ({ mixture: name, components, free, method: "exact" });

  test("takes a mixture that lacks mu for a control region, whose own parameter is profiled", async () => {
    const { z, fitted } = await runCards(
      cards(
        [...small, gaussian("other", -1, 5000, { yield: 1e-3 })],
        mixtureOf("both", { s: "mu * yield", b: "k * yield" }, { mu: [0, 5], k: [0, 2] }),
        mixtureOf("background", { b: "k * yield", other: "yield" }, { k: [0, 2] }),
        { likelihood: "high", mixture: "both", cut: "x1 >= -1" },
        { likelihood: "low", mixture: "background", cut: "x1 < -1" },
        { likelihood: "l", combine: ["low", "high"] },
        { significance: "z", likelihood: "l", ...asymptotic },
        { fit: "fitted", likelihood: "l", expected: { mu: 1, k: 1 }, test: { mu: 0 }, ...asymptotic },
      ),
    );
    expectWithin(z.signalYield, 300, 3);
    // The significance merges the bins that have under ten simulated events.
    expectWithin(z.discovery / fitted.test.z, 1, 0.05);
  });

  test("tests a search's mu, and does not take a mixture's only parameter for it", async () => {
    const counts = { signal: 30, background: 100 };
    const { z } = await runCards(
      cards(
        [...small, mixtureOf("m", { s: "c * yield", b: "yield" }, { c: [0, 5] })],
        { likelihood: "mixed", mixture: "m" },
        { likelihood: "search", counts },
        { likelihood: "l", combine: ["mixed", "search"] },
        { significance: "z", likelihood: "l", ...asymptotic },
      ),
    );
    expectWithin(z.discovery, Math.sqrt(2 * (130 * Math.log(1.3) - 30)), 1e-3);
  });
});

describe("a morphing of one reweighted sample", () => {
  const eft = [
    gaussian("sm", 0, 100_000, { yield: 10_000 }),
    { sample: "plus", from: "sm", weight: "(1.1 + 0.2 * x1)**2" },
    { sample: "minus", from: "sm", weight: "(0.9 - 0.2 * x1)**2" },
    {
      morphing: "eft",
      couplings: { polynomial: "c" },
      basis: { sm: { c: 0 }, plus: { c: 1 }, minus: { c: -1 } },
      free: { c: [-0.5, 0.5] },
      method: "exact",
    },
  ];
  const rate = ({ c, k = 1, shift = 0 }, x) => k * (1 + c * (0.1 + 0.2 * (x - shift))) ** 2 * normalDensity(x - shift);
  const sigma = (truth) => trueErrors({ rate, variance: () => 0, truth, events: 10_000, range: [-4.9, 7] }).c.sigma;

  test("takes systematics on its signal", async () => {
    const { wide, f } = await runCards(
      cards(
        eft,
        { likelihood: "l", mixture: "eft", systematics: { theory: { samples: "signal", rate: "90%" } } },
        { fit: "wide", likelihood: "l", expected: { c: 0 } },
        { fit: "f", mixture: "eft", expected: { c: 0 } },
      ),
    );
    expectWithin(halfWidth(f.interval.c) / sigma({ c: 0 }), 1, 0.02);
    expectWithin(halfWidth(wide.interval.c) / sigma({ c: 0, k: 1 }), 1, 0.02);
    expect([f.method.name, f.error.systematic.c]).toEqual(["asymptotic", 0]);
  });

  test.each([
    [
      [{ likelihood: "l", mixture: "eft", systematics: { odd: { samples: "plus", rate: "5%" } } }],
      /must move them all alike/,
    ],
    [
      [
        { likelihood: "l", mixture: "eft" },
        { limit: "u", likelihood: "l" },
      ],
      /not linear in c\. .* Use a fit/,
    ],
    [
      [
        { likelihood: "l", mixture: "eft" },
        { fit: "f", likelihood: "l" },
      ],
      /"l" has no data/,
    ],
    [
      [
        { likelihood: "l", mixture: "eft" },
        { fit: "f", likelihood: "l", expected: { d: 0 } },
      ],
      /"d" is not a free parameter/,
    ],
  ])("is refused where it cannot serve (%#)", (more, message) =>
    expect(runCards(cards(eft, more))).rejects.toThrow(message),
  );
});

test("a workspace with several free factors is fitted, also where its background alone is negative", async () => {
  const factor = (name) => [{ name, type: "normfactor", data: null }];
  const workspace = {
    version: "1.0.0",
    channels: [
      {
        name: "all",
        samples: [
          { name: "first", data: [1000, 0], modifiers: factor("a") },
          { name: "second", data: [0, 2000], modifiers: factor("b") },
          { name: "interference", data: [-1500, 100], modifiers: [] },
        ],
      },
    ],
    observations: [{ name: "all", data: [2500, 3100] }],
    measurements: [{ name: "m", config: { poi: "a", parameters: [] } }],
  };
  const files = { "w.json": JSON.stringify(workspace) };
  const likelihood = { likelihood: "l", workspace: "w.json" };
  const { f, l } = await runCards(cards(likelihood, { fit: "f", likelihood: "l" }), { files });
  expect(f.best).toEqual({ a: expect.closeTo(4, 4), b: expect.closeTo(1.5, 4) });
  expect([f.interval.a, f.interval.b].map(halfWidth)).toEqual([
    expect.closeTo(0.05, 4),
    expect.closeTo(Math.sqrt(3100) / 2000, 4),
  ]);
  expect(l.warnings).toEqual([]);
  await expect(runCards(cards(likelihood, { limit: "u", likelihood: "l" }), { files })).rejects.toThrow(
    /"interference" makes the background negative in bin 1/,
  );
});

test("a linear mixture goes to pyhf and back as the same likelihood", async () => {
  const small = [gaussian("s", 1.5, 3000, { yield: 300 }), gaussian("b", 0, 6000, { yield: 6000 })];
  const tested = [{ limit: "u", likelihood: "l", ...asymptotic }];
  const notebook = cards(small, data(100), mixture, { likelihood: "l", mixture: "m", observed: "data" }, tested);
  const folder = makeFolder({ "a.mll": notebookOf(notebook) });
  const { results } = await mll(folder, ["run", "a.mll", "--json"]);
  expect((await mll(folder, ["export", "a.mll", "l", "--to", "l.pyhf.json"])).status).toBe(0);
  expect(fs.readFileSync(path.join(folder, "l.pyhf.json"), "utf8")).toContain("l_simulation_0_0");
  const { u } = await runCards(cards({ likelihood: "l", workspace: "l.pyhf.json" }, tested), { folder });
  expectWithin(u.observed / results.u.observed, 1, 1e-3);
});

test("few events, or a boundary, get Feldman and Cousins' interval", async () => {
  const { f } = await runCards(
    cards(
      { likelihood: "l", counts: { signal: 1, background: 3, observed: 10 } },
      { fit: "f", likelihood: "l", toys: 4000 },
    ),
  );
  expect(f.method).toMatchObject({ name: "toys", reason: expect.stringMatching(/few events/) });
  // Their Tables II and VI. Three bisections of nodes that lie 2.3 apart find each end to 0.3.
  const ends = [...f.interval.mu, ...f.interval95.mu];
  for (const [at, end] of [3.78, 10.81, 2.25, 14.82].entries()) expectWithin(ends[at], end, 0.3);
});

describe("a poor fit", () => {
  const counts = (observed) => ({ signal: ["$s", 5, 10], background: [900, 300, 80], observed });
  const reportsOf = async (observed, systematics) => {
    const notebook = cards(
      { parameters: { s: 1 } },
      { likelihood: "l", counts: counts(observed), systematics },
      ["limit", "significance", "fit"].map((kind) => ({ [kind]: `the_${kind}`, likelihood: "l", ...asymptotic })),
      { scan: "points", of: "the_limit", over: { s: [1, 2] } },
    );
    return (await runSource(makeSource(notebook))).outcomes;
  };

  test("is said in the headline of every result that uses it, and a good one is not", async () => {
    const poor = await reportsOf([1100, 200, 110]);
    expect(poor.map(({ report }) => report.headline)).toEqual(new Array(5).fill(expect.stringMatching(/^Poor fit/)));
    const good = await reportsOf([910, 290, 85]);
    expect(good.filter(({ report, result }) => /Poor/.test(report.headline) || result.warnings.length > 0)).toEqual([]);
    expect(sum(good.map(({ result }) => Number(result.goodness_of_fit?.p > 0.3)))).toBe(4);
  });

  test("is not what a shrunken prior is, which has a warning of its own", async () => {
    const [{ result }] = await reportsOf([1000, 333, 89], { norm: { samples: "background", rate: "30%" } });
    expect(result.warnings).toEqual([expect.stringMatching(/shrink the error of "norm" to \d+%/)]);
  });
});
