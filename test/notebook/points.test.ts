import { expect, test, vi } from "vitest";
import { pointProgress } from "../../src/notebook/points.ts";

test("the time left follows the points that were computed, and not those that were stored", () => {
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  const progress = vi.fn();
  const advance = pointProgress({ progress }, 100, 4);
  clock.mockReturnValue(10_000);
  advance();
  clock.mockRestore();
  expect(progress).toHaveBeenCalledWith({ stage: "97 of 100 points, about 30 s left", fraction: 0.97 });
});
