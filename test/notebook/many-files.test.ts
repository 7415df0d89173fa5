import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { makeFolder, runCards } from "../support/notebook.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("the looks at the files grow no faster than their number", async () => {
  const looksAt = async (count) => {
    const files = Object.fromEntries(Array.from({ length: count }, (_, at) => [`f/${at}.csv`, `w\n${at + 1}\n`]));
    const folder = makeFolder(files);
    const stat = vi.spyOn(fs, "statSync");
    const { s } = await runCards("sample: s\nfile: f/*.csv\nweight: w", { folder });
    expect(s.yield).toBe((count * (count + 1)) / 2);
    const looks = stat.mock.calls.length;
    stat.mockRestore();
    return looks;
  };
  expect(await looksAt(400)).toBeLessThan(4.2 * (await looksAt(100)));
});

test("a notebook in another folder uses the hash that the first one found, until the file changes", async () => {
  vi.stubEnv("XDG_CACHE_HOME", makeFolder());
  const table = (weight) => `w\n${`${weight}\n`.repeat(40_000)}`;
  const file = path.join(makeFolder({ "t.csv": table(1) }), "t.csv");
  const cards = `sample: s\nfile: ${JSON.stringify(file)}\nweight: w`;
  // The hash of a file that has only just been written is not remembered.
  await sleep(2100);
  const read = vi.spyOn(fs, "readFileSync");
  const hashings = () => read.mock.calls.filter(([name]) => name === file).length;
  expect([(await runCards(cards)).s.yield, hashings()]).toEqual([40_000, 1]);
  const folder = makeFolder();
  expect([(await runCards(cards, { folder })).s.yield, hashings()]).toEqual([40_000, 1]);
  const { atime, mtime } = fs.statSync(file);
  fs.writeFileSync(file, table(2));
  fs.utimesSync(file, atime, mtime);
  expect([(await runCards(cards, { folder })).s.yield, hashings()]).toEqual([80_000, 2]);
});
