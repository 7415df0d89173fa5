// One classifier for a grid, against a separate training at each point, on the same events.
// This is a study: it runs only with MLL_CALIBRATION_FACTOR above 1, and prints the ratios.
import { expect, test } from "vitest";
import { runCards } from "../../support/notebook.ts";

const GRID = [0, 0.5, 1, 1.5, 2, 2.5, 3];
/** The first two are trained on, and the others lie midway between two such points. */
const ANGLES = [1, 2.5, 0.25, 1.75];
const FEATURES = ["u", "v", "x3", "x4", "x5", "x6", "x7", "w"];

/** A narrow signal that circles in two of eight features. Two more tell it apart a little, and four are noise. */
const cardsOf = (method, events) => [
  { parameters: { angle: 1 } },
  {
    sample: "s",
    // A generator that follows the parameter draws other events at each point.
    generate: { events, gaussian: { mean: [0, 0, 0.5, 0.5, 0, 0, 0, "$angle"] } },
    define: { u: "0.7 * x1 + 1.2 * cos($angle)", v: "0.7 * x2 + 1.2 * sin($angle)", w: "x8 - $angle" },
    yield: 300,
  },
  {
    sample: "b",
    generate: { events: 40_000, gaussian: { mean: 0, dim: 8 } },
    define: { u: "x1", v: "x2", w: "x8" },
    yield: 20_000,
  },
  ...Object.entries({ grid: { across: { angle: GRID } }, alone: {} }).flatMap(([name, keys]) => [
    { classifier: `c_${name}`, signal: "s", background: "b", features: FEATURES, method, ...keys },
    { likelihood: `l_${name}`, classifier: `c_${name}` },
    { significance: `z_${name}`, likelihood: `l_${name}`, method: "asymptotic", needed_luminosity: false },
    { scan: name, of: `z_${name}`, over: { angle: ANGLES } },
  ]),
];

async function ratiosOf(method, events) {
  const text = cardsOf(method, events).map((card) => JSON.stringify(card));
  const { grid, alone } = await runCards(text.join("\n---\n"), { names: ["grid", "alone"] });
  const [exclusion, discovery] = ["exclusion", "discovery"].map((field) =>
    grid.points.map(({ results }, at) => results.z_grid[field] / alone.points[at].results.z_alone[field]),
  );
  console.log(method, events, ...[exclusion, discovery].map((own) => own.map((ratio) => ratio.toFixed(3))));
  return [...exclusion, ...discovery];
}

const study = test.runIf(Number(process.env.MLL_CALIBRATION_FACTOR ?? 1) > 1).each(["network", "trees"]);

study(
  "%s: with 20,000 events a point, it is within 3% of separate trainings or better",
  { timeout: 3_600_000 },
  async (method) => {
    expect(Math.min(...(await ratiosOf(method, 20_000)))).toBeGreaterThan(0.97);
  },
);

study("%s: with 1,000 events a point, it beats them on average", { timeout: 3_600_000 }, async (method) => {
  const ratios = await ratiosOf(method, 1000);
  expect(ratios.reduce((total, ratio) => total + ratio) / ratios.length).toBeGreaterThan(1);
});
