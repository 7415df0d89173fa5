import fc from "fast-check";
import { expect, test } from "vitest";
import { runCards } from "../support/notebook.ts";

const LIMIT = "limit: mu\nlikelihood: l\nmethod: asymptotic";

test("a limit falls with the luminosity, and its bands are ordered", async () => {
  const bins = fc.array(fc.tuple(fc.integer({ min: 1, max: 50 }), fc.integer({ min: 5, max: 5000 })), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(bins, fc.integer({ min: 2, max: 100 }), async (counts, factor) => {
    const [signal, background] = [0, 1].map((side) => counts.map((bin) => bin[side]));
    const cards = `parameters: {luminosity: 1 /fb}\n---\nlikelihood: l\ncounts: ${JSON.stringify({ signal, background })}\n---\n${LIMIT}`;
    const less = (await runCards(cards)).mu.expected;
    const more = (await runCards(cards, { overrides: { luminosity: `${factor} /fb` } })).mu.expected;
    expect(more).toEqual(more.toSorted((a, b) => a - b));
    for (const [band, limit] of more.entries()) expect(limit).toBeLessThan(less[band]);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test("a limit is indifferent to the scale of weights and to the order of cards", async () => {
  const sample = (name, mean, events, scale) =>
    `sample: ${name}\ngenerate: {events: 2000, gaussian: {mean: ${mean}, dim: 1}}\nweight: ${scale} * (1 + x1**2)\nyield: ${events}`;
  const limitOf = async (signalScale, backgroundScale, order) => {
    const cards = [
      sample("s", 1, 50, signalScale),
      sample("b", 0, 1000, backgroundScale),
      "classifier: c\nsignal: s\nbackground: b\nscore: x1",
      "likelihood: l\nclassifier: c",
      LIMIT,
    ];
    return (await runCards(order.map((index) => cards[index]).join("\n---\n"))).mu.expected[2];
  };
  const order = [0, 1, 2, 3, 4];
  const plain = await limitOf(1, 1, order);
  const scale = fc.integer({ min: -12, max: 12 }).map((power) => 10 ** power);
  const property = fc.asyncProperty(scale, scale, fc.shuffledSubarray(order, { minLength: 5 }), async (...changes) => {
    expect((await limitOf(...changes)) / plain).toBeCloseTo(1, 5);
  });
  await fc.assert(property, { seed: 1, numRuns: 5 });
});
