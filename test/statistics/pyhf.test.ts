import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/runtime/errors.ts";
import { asymptoticExclusion } from "../../src/statistics/asymptotic.ts";
import { diagnose } from "../../src/statistics/diagnostics.ts";
import { Experiment } from "../../src/statistics/experiment.ts";
import { readWorkspace } from "../../src/statistics/pyhf/read.ts";
import { writeWorkspace } from "../../src/statistics/pyhf/write.ts";
import { models } from "./fixtures/exported-models.js";
import frozen from "./fixtures/pyhf.json";
import { counting, expectNear, limit, significance } from "./models.ts";

const read = (workspace, measurement) => readWorkspace(JSON.stringify(workspace), measurement);

/** The tolerance is that of pyhf's own minimiser. */
async function expectAsPyhf(model, numbers) {
  const { expected, observed } = asymptoticExclusion(Experiment.of(model), numbers.mu);
  expectNear(
    expected.map(({ value }) => Math.exp(value)),
    numbers.expectedCls,
    2e-4,
  );
  if (!observed) return;
  expectNear(Math.exp(observed.value), numbers.observedCls, 2e-4);
  const result = await significance(model, { method: "asymptotic" });
  expectNear(result.observed.p0, numbers.p0, 2e-4);
  expect(Math.abs(Math.max(0, result.observed.mu) - numbers.muHat)).toBeLessThan(2e-4 * numbers.mu);
}

describe("a workspace that is read", () => {
  test.each(Object.entries(frozen.imported))("gives pyhf's CLs, p₀ and μ̂: %s", (_, numbers) =>
    expectAsPyhf(read(numbers.workspace), numbers),
  );

  test("gives pyhf's fitted parameters, their errors and the fitted yields", () => {
    const { workspace, parameters, yields } = frozen.imported.everyModifier;
    const { pulls, channels } = diagnose(read(workspace));
    expect(pulls).toHaveLength(Object.keys(parameters).length - 1);
    for (const { name, value, error } of pulls) {
      expect(Math.abs(value - parameters[name][0]), name).toBeLessThan(1e-3 * error);
      expectNear(error, parameters[name][1], 0.01);
    }
    for (const { name, total } of channels) expectNear(total, yields[name], 1e-4);
  });

  test("gives the limits of pyhf's introductory example", async () => {
    const model = counting({ signal: [12, 11], background: [50, 52], errors: [3, 7], observed: [51, 48] });
    const { expected, observed } = await limit(read(writeWorkspace(model)), { method: "asymptotic" });
    expectNear([...expected, observed], [0.55988, 0.75702, 1.06235, 1.50117, 2.05079, 1.01157], 2e-4);
  });

  test("may start with a byte order mark, and lack observations", () => {
    const { observations: _, ...workspace } = frozen.imported.deficit.workspace;
    expect(readWorkspace(`\uFEFF${JSON.stringify(workspace)}`).channels[0].observed).toBeUndefined();
  });
});

describe("a workspace that is written", () => {
  test.each(Object.entries(frozen.exported))("gives MLL's numbers in pyhf: %s", async (name, numbers) => {
    const rounded = (json) =>
      JSON.stringify(json, (_, value) => (typeof value === "number" ? value.toPrecision(10) : value));
    expect(rounded(writeWorkspace(models[name]))).toBe(rounded(numbers.workspace));
    await expectAsPyhf(models[name], numbers);
    await expectAsPyhf(read(numbers.workspace), numbers);
  });

  test("keeps every modifier and setting", async () => {
    const numbers = frozen.imported.settings;
    await expectAsPyhf(read(writeWorkspace(read(numbers.workspace))), numbers);
  });

  test("keeps samples of one name apart", () => {
    const model = counting({ signal: [3], background: [5] });
    model.channels[0].templates[1].name = "signal";
    expect(writeWorkspace(model).channels[0].samples.map(({ name }) => name)).toEqual(["signal", "signal_2"]);
  });
});

describe("a faulty workspace", () => {
  const changed = (change) => {
    const workspace = structuredClone(frozen.imported.everyModifier.workspace);
    change(workspace, workspace.channels[0].samples);
    return () => read(workspace);
  };
  test.each([
    [
      (_, samples) => Object.assign(samples[0].modifiers[2], { type: "normsis" }),
      /samples\["signal"\].modifiers\["acceptance"\].type/,
    ],
    [(_, samples) => samples[1].data.pop(), /yield of "top" has 2 values/],
    [(_, samples) => Object.assign(samples[0].modifiers[2].data, { lo: -0.1 }), /"acceptance" on "signal".*above zero/],
    [(_, samples) => Object.assign(samples[0].modifiers[2], { name: "top_rate" }), /"top_rate" names both/],
    [(_, samples) => samples.push(samples[1]), /two samples named "top"/],
    [({ observations }) => observations.pop(), /no observation for the channel "fake_control"/],
    [({ measurements }) => Object.assign(measurements[0].config, { poi: "mu2" }), /Did you mean "mu"/],
    [({ measurements }) => measurements[0].config.parameters.pop(), /"lumi" has no width/],
    [(workspace) => Object.assign(workspace, { patches: [] }), /is a patch/],
  ])("is refused with its cause, %#", (change, message) => expect(changed(change)).toThrow(message));

  test("is refused for text that is no JSON, or a measurement that it lacks", () => {
    expect(() => readWorkspace("{")).toThrow(/not valid JSON/);
    expect(() => read(frozen.imported.deficit.workspace, "serch")).toThrow(/Did you mean "search"/);
  });

  test("raises nothing but an InputError, whatever value is replaced", () => {
    const places = (value) =>
      Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
        [value, key],
        ...places(inner),
      ]);
    const replacement = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom(0, -1, "mu", "__proto__", [], undefined),
    );
    const property = fc.property(fc.nat(), replacement, (pick, value) => {
      const attempt = changed((workspace) => {
        const all = places(workspace);
        const [parent, key] = all[pick % all.length];
        parent[key] = value;
      });
      try {
        Experiment.of(attempt());
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
