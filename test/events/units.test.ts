import { expect, test } from "vitest";
import { parseCrossSectionFb, parseLuminosityInvFb } from "../../src/events/units.ts";

test.each([
  "3000 /fb",
  "3000/fb",
  "3 /ab",
  "3e6 pb^-1",
  "3000 fb-1",
  "3000 fb⁻¹",
  "3 ab^{-1}",
  "3000 1/fb",
  "3000 ifb",
])("%s is a luminosity of 3000 /fb", (text) => expect(parseLuminosityInvFb(text)).toBeCloseTo(3000, 9));

test.each(["2000 fb", "2pb", "2e-3 nb", "2e-6 µb", "2E6 ab"])("%s is a cross-section of 2000 fb", (text) =>
  expect(parseCrossSectionFb(text)).toBeCloseTo(2000, 9),
);

test.each(["3000", "3000 fb", "3,000 /fb", "/fb", "-1 /fb", "0 /fb", "1e999 /fb"])("%s is no luminosity", (text) =>
  expect(() => parseLuminosityInvFb(text)).toThrow(/luminosity/),
);

test.each(["2", "2 /fb", "1,5 pb", "2 Mb", "0 fb", "pb"])("%s is no cross-section", (text) =>
  expect(() => parseCrossSectionFb(text)).toThrow(/cross-section/),
);
