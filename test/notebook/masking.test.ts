import { expect, test } from "vitest";
import { mask } from "../../src/notebook/masking.ts";
import { parseCell } from "../../src/notebook/syntax.ts";

test("a # within quotes starts no comment", () => {
  const [{ value }] = parseCell('style: s\nlabels: {a: "run #1", b: "run #2"} # [a, b', 0);
  expect(value.labels).toEqual({ a: "run #1", b: "run #2" });
});

test.each([..."*`([ #$"])("a million of %j are masked one for one", (mark) => {
  expect(mask(mark.repeat(1e6)).length).toBe(1e6);
});
