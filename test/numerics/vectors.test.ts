import fc from "fast-check";
import { expect, test } from "vitest";
import { countBelow } from "../../src/numerics/vectors.ts";

test("the count below a limit is that of a plain scan, with ties and at either end", () => {
  const property = fc.property(fc.array(fc.nat(12), { maxLength: 40, size: "max" }), fc.nat(13), (values, limit) => {
    expect(countBelow(Float64Array.from(values).sort(), limit)).toBe(values.filter((value) => value < limit).length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
