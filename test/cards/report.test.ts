import { expect, test } from "vitest";
import { formatNumber } from "../../src/cards/report.ts";

test.each([
  [6000, "6000"],
  [-1234567, "-1,234,567"],
  [20914.37, "20,910"],
  [0.00123456789, "0.001235"],
  [2.7319e-6, "2.732×10⁻⁶"],
  [1e12, "1×10¹²"],
  [Number.NaN, "n/a"],
])("%d reads as %s", (value, text) => expect(formatNumber(value)).toBe(text));
