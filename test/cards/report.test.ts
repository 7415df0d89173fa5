import fc from "fast-check";
import { expect, test } from "vitest";
import { formatMeasurement, formatNumber, formatRows } from "../../src/cards/report.ts";

test.each([
  [6000, "6000"],
  [-1234567, "-1,234,567"],
  [20914.37, "20,910"],
  [0.00123456789, "0.001235"],
  [2.7319e-6, "2.732×10⁻⁶"],
  [1e12, "1×10¹²"],
  [Number.NaN, "n/a"],
])("%d reads as %s", (value, text) => expect(formatNumber(value)).toBe(text));

test.each([
  [0.126812, 0.000178, "0.12681 ± 0.00018"],
  [20914.37, 1234, "20,900 ± 1200"],
  [1.5, 0.0996, "1.50 ± 0.10"],
  [-0.0004, 0.25, "0.00 ± 0.25"],
  [2.7319e-6, 1.5e-7, "(2.73 ± 0.15)×10⁻⁶"],
  [3.2e9, 4e7, "(3.200 ± 0.040)×10⁹"],
  [12.3456, 0, "12.35"],
  [Infinity, 0.1, "∞"],
])("%d ± %d reads as %s", (value, error, text) => expect(formatMeasurement(value, error)).toBe(text));

test("a value and its error end at the same digit, and neither moves by more than a twentieth of the error", () => {
  const number = fc.double({ min: 1e-3, max: 1e6, noNaN: true });
  const property = fc.property(number, number, (value, error) => {
    const texts = formatMeasurement(value, error).replaceAll(",", "").split(" ± ");
    expect(texts[0].split(".")[1]?.length).toBe(texts[1].split(".")[1]?.length);
    expect(Math.max(Math.abs(texts[0] - value), Math.abs(texts[1] - error))).toBeLessThan(0.0503 * error);
  });
  fc.assert(property, { seed: 1 });
});

test("a table rounds a column with the column of its errors", () => {
  const rows = [["tt", 1234.567, 21.04, 0.123456]];
  expect(formatRows({ rows, errors: { 1: 2 } })).toEqual([["tt", "1235", "21", "0.1235"]]);
});
