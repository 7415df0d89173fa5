import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Minimiser } from "../../src/numerics/minimiser.ts";
import { findPositiveRoot, findRoot } from "../../src/numerics/roots.ts";

describe("a root", () => {
  test("of a smooth function is found in a few steps", () => {
    let calls = 0;
    const root = findRoot((x) => ++calls && Math.cos(x) - x, 0, 10);
    expect(root).toBeCloseTo(0.7390851332151607, 9);
    expect(calls).toBeLessThan(15);
  });

  test("may be a jump to infinity", () => expect(findRoot((x) => (x < 0.3 ? -1 : Infinity), 0, 1)).toBeCloseTo(0.3, 9));

  test("must be bracketed", () => expect(() => findRoot((x) => x * x + 1, -1, 1)).toThrow(RangeError));

  test.each([1e-12, 0.7, 1e12])("at %f is found without a range", (root) =>
    expect(findPositiveRoot((x) => Math.log(x / root), 1) / root).toBeCloseTo(1, 7),
  );

  test("that does not exist is undefined", () => expect(findPositiveRoot((x) => -1 / x, 1)).toBeUndefined());
});

describe("the minimiser", () => {
  const bounds = (lower, upper) => ({ lower: Float64Array.from(lower), upper: Float64Array.from(upper) });

  test.each([1e-6, 1, 1e6])("follows Rosenbrock's valley with one variable in units of %f", (unit) => {
    const objective = {
      value([u, y], gradient) {
        const x = u * unit;
        gradient.set([unit * (-400 * x * (y - x * x) - 2 * (1 - x)), 200 * (y - x * x)]);
        return 100 * (y - x * x) ** 2 + (1 - x) ** 2;
      },
      curvature: ([u], matrix) => matrix.set([unit ** 2 * (800 * (u * unit) ** 2 + 2), 0, -400 * u * unit ** 2, 200]),
    };
    const x = Float64Array.of(-1.2 / unit, 1);
    expect(new Minimiser(objective, 2).minimise(x, bounds([-Infinity, -Infinity], [Infinity, Infinity]))).toBeCloseTo(
      0,
      12,
    );
    expect(x[0] * unit).toBeCloseTo(1, 6);
  });

  test("meets the Karush-Kuhn-Tucker conditions of any bounded least-squares problem", () => {
    const numbers = (length) => fc.array(fc.integer({ min: -9, max: 9 }), { minLength: length, maxLength: length });
    const property = fc.property(fc.array(numbers(5), { minLength: 1, maxLength: 6 }), numbers(4), (rows, lower) => {
      const objective = {
        value(x, gradient) {
          const residuals = rows.map((row) => x.reduce((total, value, i) => total + value * row[i], -row[4]));
          gradient.set(x.map((_, i) => rows.reduce((total, row, k) => total + row[i] * residuals[k], 0)));
          return residuals.reduce((total, residual) => total + residual ** 2 / 2, 0);
        },
        curvature: (_, matrix) =>
          matrix.set(matrix.map((_, at) => rows.reduce((total, row) => total + row[at >> 2] * row[at & 3], 0))),
      };
      const upper = lower.map((value, i) => value + 2 * i);
      const [x, gradient] = [new Float64Array(4), new Float64Array(4)];
      expect(new Minimiser(objective, 4).minimise(x, bounds(lower, upper))).toBe(objective.value(x, gradient));
      x.forEach((value, i) => {
        if (value > lower[i]) expect(gradient[i]).toBeLessThan(1e-2);
        if (value < upper[i]) expect(gradient[i]).toBeGreaterThan(-1e-2);
      });
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("gives no value where there is no minimum to find", () => {
    const misleading = {
      value(x, gradient) {
        gradient[0] = -1;
        return x[0];
      },
      curvature: (_, matrix) => matrix.fill(1),
    };
    expect(new Minimiser(misleading, 1).minimise(Float64Array.of(0), bounds([-9], [9]))).toBeUndefined();
  });
});
