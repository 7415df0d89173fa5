import fc from "fast-check";
import { expect, test } from "vitest";
import { NumberScanner } from "../../../src/events/formats/number-scanner.ts";

const scan = (text) => new NumberScanner(Buffer.from(text)).number();

test("a number is read as JavaScript reads it, with E or Fortran's D", () => {
  const agrees = (value, digits) => {
    const text = value.toExponential(digits);
    return scan(`${text} `) === Number(text) && scan(text.replace("e", "D")) === Number(text);
  };
  fc.assert(fc.property(fc.double({ noNaN: true }), fc.integer({ min: 0, max: 20 }), agrees), {
    seed: 1,
    numRuns: 2000,
  });
});

test.each(["", "-", ".", "1e", "1.2.3", "0x10", "1-2", "*****"])("%j is not a number", (text) => {
  expect(() => scan(text)).toThrow(/is not a number/);
});
