import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { encode } from "../../src/runtime/codec.ts";
import { contentKey, keptStep, storedStep, unkeyed, withKey } from "../../src/runtime/step.ts";
import { memoryCache } from "../../src/runtime/work.ts";

let calls = 0;
const counted = storedStep("runtime/counted", () => ++calls);
const other = keptStep("runtime/other", () => ++calls);
const keyOf = (contents) => contentKey("runtime/test", contents);

describe("a step", () => {
  test("is computed once for each name, seed and arguments", async () => {
    const context = { seed: 1, cache: memoryCache() };
    const first = await counted({ cut: "x > 1" }, context);
    expect(await counted({ cut: "x > 1" }, context)).toBe(first);
    expect(await counted({ cut: "x > 2" }, context)).toBe(first + 1);
    expect(await counted({ cut: "x > 1" }, { ...context, seed: 2 })).toBe(first + 2);
    expect(await other({ cut: "x > 1" }, context)).toBe(first + 3);
  });

  test("cannot be defined within a function that runs twice", () => {
    const define = (factor) => keptStep("runtime/closure", (value) => value * factor);
    define(1);
    expect(() => define(2)).toThrow(/defined twice/);
  });

  test.each([
    ["a function", () => 1],
    ["a Map", new Map([["a", 1]])],
    ["a Set", new Set([1])],
    ["a Date", new Date(0)],
    ["a Promise", Promise.resolve(1)],
    ["a symbol", Symbol("a")],
  ])("refuses %s among its arguments, and says where", async (what, value) => {
    await expect(counted({ views: [{ value }] }, { seed: 1, cache: memoryCache() })).rejects.toThrow(
      `runtime/counted.views[0].value is ${what}`,
    );
  });

  test("is named after the layer that holds it, and no name is used twice", () => {
    const uses = globSync("src/**/*.ts").flatMap((file) =>
      [
        ...fs
          .readFileSync(file, "utf8")
          .matchAll(/\b(?:storedStep|keptStep|withKey|contentKey)(?:<.*>)?\(\s*"([^"]+)"/g),
      ].map(([, name]) => ({ file, name })),
    );
    expect(uses.length).toBeGreaterThan(0);
    expect(uses.filter(({ file, name }) => !file.startsWith(`src/${name.split("/")[0]}/`))).toEqual([]);
    expect(uses.filter(({ name }, index) => uses.findIndex((use) => use.name === name) < index)).toEqual([]);
  });
});

describe("a content key", () => {
  test("is equal for copies, and only for equal data", () => {
    const alike = fc.constantFrom(0, -0, 1, 1n, "1", "", null, undefined, Number.NaN, Infinity, "NaN", "null", "1,1");
    const data = fc.anything({ values: [alike], key: fc.constantFrom("a", "b"), maxDepth: 2, maxKeys: 2 });
    fc.assert(
      fc.property(data, data, (first, second) => {
        expect(keyOf(structuredClone(first))).toBe(keyOf(first));
        if (!isDeepStrictEqual(first, second)) expect(keyOf(second)).not.toBe(keyOf(first));
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test("holds a typed array's type and values, and not the rest of its buffer", () => {
    expect(keyOf(Float64Array.of(0, 1, 2).subarray(1))).toBe(keyOf(Float64Array.of(1, 2)));
    expect(keyOf(Float64Array.of(1, 3))).not.toBe(keyOf(Float64Array.of(1, 2)));
    expect(keyOf(Int32Array.of(-1))).not.toBe(keyOf(Uint32Array.of(2 ** 32 - 1)));
  });

  test("takes an object's own key, which a copy does not inherit", () => {
    const shape = (cut) => withKey("runtime/shape", cut, { load() {} });
    expect(keyOf([shape("x > 1")])).toBe(keyOf([shape("x > 1")]));
    expect(keyOf([shape("x > 1")])).not.toBe(keyOf([shape("x > 2")]));
    expect(() => keyOf({ ...shape("x > 1"), scale: 2 })).toThrow(/load is a function/);
  });

  test("leaves out only what is marked as unkeyed", () => {
    expect(keyOf({ hash: "1", path: unkeyed("a.csv") })).toBe(keyOf({ hash: "1", path: unkeyed("b.csv") }));
  });
});

test("a value that storing would lose a part of is refused", () => {
  expect(() => encode({ bySample: new Map([["a", 1]]) })).toThrow('"bySample" is a Map');
  expect(() => encode({ score() {} })).toThrow('"score" is a Function');
});
