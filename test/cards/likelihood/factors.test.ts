import { expect, test } from "vitest";
import { randomStream } from "../../../src/runtime/random.ts";
import { runCards } from "../../support/notebook.ts";

const random = randomStream(1, "factors");
function table(count, mean) {
  const rows = Array.from({ length: count }, () => {
    const [w, pu, ratio] = [0.6 + 0.4 * random.uniform(), 0.5 + random.uniform(), 1.05 + 0.05 * random.normal()];
    return [mean + random.normal(), w, pu, pu * ratio, w * pu * ratio, ratio, 1e-3 * ratio].join();
  });
  return `bdt,w,pu,pu_up,total_up,ratio,tiny\n${rows.join("\n")}\n`;
}
const files = { "s.csv": table(500, 1), "b.csv": table(1000, 0) };

async function limitWith(factor) {
  const cards = `
    {sample: s, file: s.csv, yield: 40}
    ---
    {sample: b, file: b.csv, weight: w * pu}
    ---
    {classifier: c, signal: s, background: b, score: bdt}
    ---
    {likelihood: l, classifier: c, systematics: {pileup: {samples: b, factor: {up: ${factor}}}}}
    ---
    {limit: mu, likelihood: l, method: asymptotic}`;
  return (await runCards(cards, { files })).mu.expected[2];
}

test.each([
  ["pu_up", /follows "pu".*write "pu_up \/ pu"/],
  ["total_up", /write "total_up \/ \(w \* pu\)"/],
  ["tiny", /is 0.00105 on average/],
])("the factor %s would count a nominal weight twice, and is refused", (factor, message) =>
  expect(limitWith(factor)).rejects.toThrow(message),
);

test("the remedies give the limit of the true ratio", async () => {
  const expected = await limitWith("ratio");
  for (const factor of ["pu_up / pu", "total_up / (w * pu)"]) expect(await limitWith(factor)).toBeCloseTo(expected, 6);
});

test.each(["pu", "1 * pu_up"])("%s is taken as it is written", async (factor) =>
  expect(await limitWith(factor)).toBeGreaterThan(0),
);

/** Generator weights of ±300, and a scale factor of 0.95 whose variation is 1 on average. */
const skim = Array.from({ length: 1000 }, () => {
  const [g, pu, sf] = [
    random.uniform() < 0.1 ? -300 : 300,
    0.7 + 0.6 * random.uniform(),
    0.95 + 0.03 * random.normal(),
  ];
  const ratio = 1.05 + 0.01 * random.normal();
  return [random.uniform(), g, pu, sf, sf * ratio, g * pu * sf * ratio, ratio].join();
});

const withScaleFactors = (factor) =>
  runCards(
    `
    {sample: b, file: b.csv, generator_weight: g, weight: pu * sf, yield: 100}
    ---
    {histogram: h, of: x, bins: [0, 1], background: b}
    ---
    {likelihood: l, histogram: h, systematics: {sf: {factor: {up: ${factor}}}}}`,
    { files: { "b.csv": `x,g,pu,sf,sf_up,w_up,ratio\n${skim.join("\n")}\n` } },
  );

test.each([
  ["sf_up", /write "sf_up \/ sf"/],
  ["w_up", /write "w_up \/ \(g \* pu \* sf\)"/],
  ["pu * sf_up", /write "pu \* sf_up \/ \(pu \* sf\)"/],
  ["w_up / g", /write "w_up \/ g \/ \(pu \* sf\)"/],
])("beside scale factors, %s is refused with the right remedy", (factor, message) =>
  expect(withScaleFactors(factor)).rejects.toThrow(message),
);

test.each(["ratio", "sf_up / sf", "w_up / (g * pu * sf)", "pu * sf_up / (pu * sf)", "w_up / g / (pu * sf)"])(
  "beside scale factors, %s is a ratio",
  async (factor) => expect((await withScaleFactors(factor)).l.systematics[0].factors.up).toBeCloseTo(1.05, 2),
);
