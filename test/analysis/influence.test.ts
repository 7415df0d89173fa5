import { expect, test } from "vitest";
import { carryingEvents, influenceOn } from "../../src/analysis/inference/influence.ts";
import { regionOf, signalStrength } from "../../src/analysis/region.ts";
import { Experiment } from "../../src/statistics/experiment.ts";

const YIELDS = { signal: [5, 20, 12], background: [900, 150, 8] };

function regionWith({ signal, background }, simulation) {
  const modifiers = [{ name: "rate", type: "normsys", up: 1.2, down: 1 / 1.2 }];
  const templates = [
    signalStrength({ name: "s", yields: signal, modifiers: [] }),
    { name: "b", yields: background, modifiers },
  ];
  return { ...regionOf({ name: "l", templates }), simulation };
}

test.each([
  { trueMu: 0, testedMu: 1 },
  { trueMu: 1, testedMu: 0 },
])("the spread of q is what fitting again gives, for %o", ({ trueMu, testedMu }) => {
  const errors = [0.01, 0.05, 0.3];
  const region = regionWith(YIELDS, { signal: errors, background: errors });
  const asimovOf = ({ model }) => Experiment.of(model).asimov(trueMu);
  const influence = influenceOn([region], { trueMu, testedMu, fitted: asimovOf(region).expectedAt(testedMu) });
  for (const role of ["signal", "background"]) {
    const changes = errors.map((error, bin) => {
      const [up, down] = [1.01, 0.99].map((factor) => {
        const moved = regionWith({ ...YIELDS, [role]: YIELDS[role].with(bin, factor * YIELDS[role][bin]) });
        return asimovOf(moved).statistic(testedMu);
      });
      return ((up - down) / 0.02) * error;
    });
    expect(influence[role].spread / Math.hypot(...changes)).toBeCloseTo(1, 2);
  }
});

test("one bin is carried by its own events", () => {
  const region = regionWith({ signal: [3], background: [10] }, { signal: [0.1], background: [0.25] });
  const { signal, background } = influenceOn([region], { trueMu: 0, testedMu: 1 });
  expect([signal, background].map(carryingEvents).map(Math.round)).toEqual([100, 16]);
});
