import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Engine, Stopped } from "../../src/extension/engine/engine.ts";
import { makeFolder, makeSource, root } from "../support/notebook.ts";

function engineOf(entry) {
  const engine = new Engine({ entry, settings: () => ({ threads: 1 }), log() {} });
  onTestFinished(() => engine.stop());
  return engine;
}

it("stops a run in the middle, and then serves the next call", async () => {
  const engine = engineOf(path.join(root, "dist/node/runner.js"));
  const source = makeSource(`
    likelihood: l
    counts: {signal: [3, 2], background: [4, 1], background_error: [1, 0.5]}
    ---
    limit: mu
    likelihood: l
    method: toys
    toys: 10000000`);
  const run = engine.call("run", { source, names: ["mu"] }, ({ name }) => name === "mu" && engine.stop());
  await expect(run).rejects.toBeInstanceOf(Stopped);
  expect((await engine.call("status", source)).cards.map(({ state }) => state)).toEqual(["fresh", "new"]);
});

it("turns the death of the process into a message", async () => {
  const folder = makeFolder({ "dies.cjs": 'process.on("message", () => process.exit(134));' });
  const engine = engineOf(path.join(folder, "dies.cjs"));
  for (const _attempt of [1, 2]) {
    await expect(engine.call("status", undefined)).rejects.toThrow(/ended unexpectedly \(exit code 134\).*Run again/);
  }
});
