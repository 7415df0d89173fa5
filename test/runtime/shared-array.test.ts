import { expect, test } from "vitest";
import { sharedArray } from "../../src/runtime/shared-array.ts";

test("shared arrays that are no longer used do not pile up", () => {
  const before = process.memoryUsage.rss();
  for (let round = 0; round < 100; round++) sharedArray(Uint8Array, 2 ** 24).fill(1);
  expect(process.memoryUsage.rss() - before).toBeLessThan(2 ** 29);
});
