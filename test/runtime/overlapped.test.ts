import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { overlapped } from "../../src/runtime/overlapped.ts";

test("results keep their order, the cap holds, and the first failure is thrown once all work has ended", async () => {
  const item = fc.record({ turns: fc.nat(5), fails: fc.nat(8).map((lot) => lot === 3) });
  const property = fc.asyncProperty(fc.array(item), fc.integer({ min: 1, max: 4 }), async (items, most) => {
    let [running, peak] = [0, 0];
    const work = async (index) => {
      peak = Math.max(peak, ++running);
      for (let turn = 0; turn <= items[index].turns; turn++) await nextTurn();
      running--;
      if (items[index].fails) throw new Error(`item ${index}`);
      return index;
    };
    const seen = [];
    try {
      for await (const index of overlapped([...items.keys()], most, work)) seen.push(index);
    } catch (error) {
      seen.push(error.message);
    }
    const failure = items.findIndex(({ fails }) => fails);
    expect(seen).toEqual(failure < 0 ? [...items.keys()] : [...[...items.keys()].slice(0, failure), `item ${failure}`]);
    expect([running, peak]).toEqual([0, Math.min(most, items.length)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
