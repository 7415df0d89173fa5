import fc from "fast-check";
import { expect, test } from "vitest";
import { Dense } from "../../../src/learning/network/dense.ts";
import { Encoder, planEncoder } from "../../../src/learning/network/encoder.ts";
import { chooseInputs } from "../../../src/learning/network/inputs.ts";
import { CHUNK, planNetwork } from "../../../src/learning/network/plan.ts";
import { MemoryLayout, view } from "../../../src/runtime/kernels.ts";
import { randomStream } from "../../../src/runtime/random.ts";

const events = Uint32Array.from({ length: CHUNK }, (_, event) => event);

function encode(inputs, column) {
  const layout = new MemoryLayout();
  const plan = planEncoder(layout, inputs, CHUNK);
  const memory = layout.allocate("The test");
  new Encoder(memory, plan).load([column], events.subarray(0, column.length), 0);
  return inputs.map((_, row) => view(memory, plan.values).slice(row * CHUNK, row * CHUNK + column.length));
}

test("the gradient is the finite difference of the forward pass, for any shape", () => {
  const widths = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.integer({ min: 1, max: 9 }), widths, (featureCount, layers) => {
    const random = randomStream(1, featureCount, ...layers);
    const normals = (length) => Float32Array.from({ length }, () => random.normal());
    const features = Array.from({ length: featureCount }, () => normals(CHUNK));
    const layout = new MemoryLayout();
    const plan = planNetwork(layout, { inputs: chooseInputs(features), layers });
    const region = layout.reserve("f32", plan.parameters.length);
    const memory = layout.allocate("The test");
    const network = new Dense(memory, plan);
    const [start, direction, slopes] = [normals(region.length), normals(region.length), normals(CHUNK)];
    const lossAt = (distance) => {
      network.parameters.set(start.map((value, at) => 0.3 * value + distance * direction[at]));
      network.forward(features, events, 0);
      return network.logits.reduce((sum, logit, at) => sum + logit * slopes[at], 0);
    };
    const difference = (lossAt(1e-3) - lossAt(-1e-3)) / 2e-3;
    lossAt(0);
    network.logits.set(slopes);
    network.transposeWeights();
    const gradient = view(memory, region);
    network.backward(gradient);
    const derivative = gradient.reduce((sum, value, at) => sum + value * direction[at], 0);
    expect(Math.abs(derivative - difference)).toBeLessThan(2e-3 * Math.hypot(...gradient));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("an input follows its formula, and is bounded, for every float", () => {
  const input = { feature: 0, placeholder: -999, centre: 1, width: 2, gain: 0.25, offset: 0.5, missing: 7 };
  const property = fc.property(fc.oneof(fc.float(), fc.float({ min: -50, max: 50 }), fc.constant(-999)), (value) => {
    const [[encoded]] = encode([input], Float32Array.of(value));
    if (Number.isNaN(value) || value === -999) expect(encoded).toBe(7);
    else if (Math.abs(value) < 1e18) expect(encoded).toBeCloseTo(0.25 * Math.asinh((value - 1) / 2) + 0.5, 5);
    else expect(Math.abs(encoded)).toBeLessThanOrEqual(12);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any column at all gives finite inputs", () => {
  const property = fc.property(fc.float32Array({ minLength: 1, maxLength: CHUNK, size: "max" }), (column) => {
    for (const row of encode(chooseInputs([column]), column)) expect(row.every(Number.isFinite)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a placeholder of -999 is a missing value, and leaves the others their scale", () => {
  const random = randomStream(1, "placeholder");
  const column = Float32Array.from({ length: 4000 }, (_, event) => (event % 4 ? -999 : random.normal()));
  const [values, flags] = encode(chooseInputs([column]), Float32Array.of(-1, 1, -999));
  expect(values[1] - values[0]).toBeCloseTo(2, 0);
  expect([flags[1] - flags[0], flags[2] - flags[0]]).toEqual([0, 2]);
});
