import { expect, test, vi } from "vitest";
import { normalCdf } from "../../src/numerics/normal.ts";
import { decompose } from "../../src/ratios/decomposition.ts";
import { makeFolder, runCards } from "../support/notebook.ts";
import { cards, expectWithin, gaussian, slideMixture, slideSamples } from "./mixtures.ts";

vi.mock("../../src/ratios/decomposition.ts", { spy: true });

const ratio = (name, c, more = {}) => ({
  ratio: name,
  mixture: "mix",
  numerator: { c },
  denominator: { c: 0 },
  signal: "f0",
  ...more,
});

test("the decomposed AUC is the exact one at any signal share, where a direct classifier fails", async () => {
  const { large, tiny } = await runCards(
    cards(slideSamples(20_000), slideMixture("trees"), ratio("large", 1, { direct: false }), ratio("tiny", 1e-6)),
  );
  expectWithin(tiny.auc.exact, 0.867, 4 * tiny.auc_error.exact);
  expectWithin(tiny.auc.decomposed, tiny.auc.exact, 0.005);
  expectWithin(large.auc.decomposed, tiny.auc.decomposed, 1e-4);
  expectWithin(tiny.direct_skill.auc, 0.5, 4 * tiny.direct_skill.error);
  expect(tiny.classifiers.map(({ first, second }) => first + second)).toEqual(["f0f1", "f0f2", "f1f2"]);
  const { decomposed, exact } = large.along.means;
  for (let bin = 10; bin < 20; bin++) expectWithin(decomposed[bin] / exact[bin], 1, 0.15);
});

test("where the hypotheses differ enough, a direct classifier nears the truth", async () => {
  const { r } = await runCards(cards(slideSamples(10_000), slideMixture("trees"), ratio("r", 0.5)));
  // Half of the numerator is the denominator, which halves the AUC's excess over chance.
  expectWithin(r.direct_skill.auc, (0.5 + 0.867) / 2, 4 * r.direct_skill.error);
  expectWithin(r.auc.direct, r.auc.exact, 0.015);
});

test.each(["all", "reference"])(
  "zero densities and zero or negative weights are stable, with pairs: %s",
  async (pairs) => {
    const box = (sample, range) => ({ sample, generate: { events: 3000, density: "1", range } });
    const { r } = await runCards(
      cards(
        [box("left", [0, 1]), box("both", [0, 2]), box("right", [1, 2]), box("far", [5, 6])],
        {
          mixture: "mix",
          components: { left: "c", both: 1, right: "-c", far: 0 },
          free: { c: [0, 0.5] },
          method: "trees",
          pairs,
        },
        { ratio: "r", mixture: "mix", numerator: { c: 0.25 }, denominator: { c: 0 }, direct: false },
      ),
    );
    // The ratio is 1.5 on the left and 0.5 on the right.
    expectWithin(r.auc.decomposed, 0.625, 4 * r.auc_error.decomposed);
    expectWithin(r.along.means.decomposed[5], 1.5, 0.1);
    expectWithin(r.along.means.decomposed[25], 0.5, 0.1);
  },
);

test("past six components, there is one classifier for each", async () => {
  const names = [..."abcdefg"];
  const components = Object.fromEntries(names.map((name, at) => [name, ["c", "1 - c"][at] ?? 0]));
  const { mix, r } = await runCards(
    cards(
      names.map((name, at) => gaussian(name, at, 4000)),
      { mixture: "mix", components, free: { c: [0, 1] }, method: "trees" },
      { ratio: "r", mixture: "mix", numerator: { c: 1 }, denominator: { c: 0 }, direct: false },
    ),
  );
  expect(mix.classifiers).toHaveLength(7);
  expectWithin(r.auc.decomposed, normalCdf(Math.SQRT1_2), 4 * r.auc_error.decomposed);
});

test("changing weights, ranges, yields, the luminosity or an unused column does not train again", async () => {
  const folder = makeFolder();
  const trainings = async (overrides) => {
    const notebook = cards(
      { parameters: { luminosity: "1 /fb", total: 50, top: 2, power: 1, spare: "x1" } },
      [gaussian("s", 1, 500, { yield: "$total", define: { spare: "$spare" } }), gaussian("b", 0, 500, { yield: 500 })],
      {
        mixture: "mix",
        components: { s: "mu**$power * yield", b: "yield" },
        free: { mu: [0, "$top"] },
        method: "trees",
      },
      { fit: "f", mixture: "mix", truth: { mu: 1 } },
    );
    decompose.mockClear();
    await runCards(notebook, { folder, overrides });
    return decompose.mock.calls.length;
  };
  expect(await trainings({})).toBe(1);
  expect(await trainings({ luminosity: "7 /fb", total: 80, top: 5, power: 2, spare: "2 * x1" })).toBe(0);
});

test.each([
  [{ components: { s: "c", b: "1 - k" } }, {}, /"k", which is not a free parameter/],
  [{ free: { c: [0, 1], unused: [0, 1] } }, {}, /No weight depends on "unused"/],
  [{ free: { c: [1, 0] } }, {}, /lower end first/],
  [{ components: { s: "-c", b: -1 } }, {}, /do not sum to a positive number anywhere/],
  [{ components: { s: "c * yield", b: 1 } }, {}, /yield/],
  [{ components: { s: "c" } }, {}, /at least two components/],
  [{}, { numerator: { cc: 1 } }, /Did you mean "c"/],
  [{}, { numerator: { c: 0 } }, /the same point/],
  [{}, { signal: "other" }, /"other" is not a component/],
  [{ components: { s: "c", b: 1 } }, { numerator: { c: -1 } }, /do not sum to a positive number at this point/],
])("a faulty mixture or ratio is refused (%#)", async (mixture, own, message) => {
  const notebook = cards(
    ["s", "b", "other"].map((name) => gaussian(name, 0, 50)),
    { mixture: "mix", components: { s: "c", b: "1 - c" }, free: { c: [0, 1] }, method: "exact", ...mixture },
    { ratio: "r", mixture: "mix", numerator: { c: 1 }, denominator: { c: 0 }, ...own },
  );
  await expect(runCards(notebook)).rejects.toThrow(message);
});
