import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { Session } from "../../src/notebook/session.ts";
import { Store } from "../../src/notebook/store.ts";
import { cli, mll } from "../support/cli.ts";
import { gaussianScan } from "../support/gaussian-scan.ts";
import { makeFolder, makeSource, runSource } from "../support/notebook.ts";
import { start } from "../support/start.js";
import { until } from "../support/until.cjs";

const SCAN = gaussianScan({ simulated: 2e4, dim: 3, over: { shift: [0.2, 0.3, 0.4, 0.5, 0.6, 0.7] } });
const RUN = ["run", "a.mll", "all", "--json"];
const COUNTING = "likelihood: l\ncounts: {signal: [5], background: [100]}\n---\nlimit: mu\nlikelihood: l";

const entriesOf = (results) =>
  (fs.existsSync(results) ? fs.readdirSync(results) : []).filter((name) => /^\w+\.bin$/.test(name));
let undisturbed: unknown;

beforeAll(async () => {
  undisturbed = (await mll(makeFolder({ "a.mll": SCAN }), [...RUN, "--threads", "1"])).results;
  expect(undisturbed.all.points).toHaveLength(6);
});

test("killed again and again, a run resumes to the same numbers, on any number of threads", async () => {
  const folder = makeFolder({ "a.mll": SCAN });
  const results = path.join(folder, "a.mll.results");
  for (const stored of [1, 3, 6]) {
    const { child, done } = start(process.execPath, [cli, ...RUN], { cwd: folder });
    await until("stored results", () => entriesOf(results).length >= stored);
    child.kill("SIGKILL");
    await done;
  }
  const inodes = (names) => names.map((name) => fs.statSync(path.join(results, name)).ino);
  const kept = entriesOf(results);
  const before = inodes(kept);
  expect((await mll(folder, RUN)).results).toEqual(undisturbed);
  expect(inodes(kept)).toEqual(before);
  expect(fs.readFileSync(path.join(folder, "a.mll"), "utf8")).toBe(SCAN);
});

test("two runs at once agree, and damaged results are computed again", async () => {
  const folder = makeFolder({ "a.mll": SCAN });
  const both = await Promise.all([mll(folder, RUN), mll(folder, RUN)]);
  expect(both.map(({ results }) => results)).toEqual([undisturbed, undisturbed]);
  entriesOf(path.join(folder, "a.mll.results")).forEach((name, index) => {
    const file = path.join(folder, "a.mll.results", name);
    const bytes = fs.readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    fs.writeFileSync(file, index % 3 === 0 ? bytes.subarray(0, 5 * index) : bytes);
  });
  expect((await mll(folder, RUN)).results).toEqual(undisturbed);
});

test.each([
  ["a full disk", "writeFileSync", "ENOSPC: no space left on device"],
  ["a read-only folder", "mkdirSync", "EROFS: read-only file system"],
])("%s gives the right result and a notice", async (_name, call, message) => {
  const { results } = await runSource(makeSource(COUNTING));
  const source = makeSource(COUNTING);
  const failing = vi.spyOn(fs, call).mockImplementation(() => {
    throw new Error(message);
  });
  const run = await runSource(source).finally(() => failing.mockRestore());
  expect(run.results).toEqual(results);
  expect(run.notices).toEqual([expect.stringContaining(message)]);
});

test.skipIf(process.platform === "win32")(
  "writes that the system cuts short leave no result that is read",
  async () => {
    const folder = makeFolder({ "a.mll": SCAN });
    const limited = await start("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, cli, ...RUN], {
      cwd: folder,
    }).done;
    expect(limited.results).toEqual(undisturbed);
    expect(limited.stderr).toMatch(/could not be stored/);
    expect((await mll(folder, RUN)).results).toEqual(undisturbed);
  },
);

test("a data file that changes during a run is named, and nothing of that run is kept", async () => {
  const source = makeSource("sample: s\nfile: t.csv\nweight: w", { files: { "t.csv": "w\n1\n2\n" } });
  const file = path.join(path.dirname(source.path), "t.csv");
  const { problems } = await new Session().run(
    source,
    undefined,
    ({ type }) => type === "started" && fs.writeFileSync(file, "w\n10\n20\n"),
  );
  expect(problems[0].message).toMatch(/t\.csv changed while it was in use/);
  expect((await runSource(source)).results.s.yield).toBe(30);
  fs.writeFileSync(file, "w\n1\n2\n");
  expect((await runSource(source)).results.s.yield).toBe(3);
});

test("the store drops what was used longest ago to fit its cap, and no file that is not its own", () => {
  const notebook = path.join(makeFolder({ "a.mll.results/notes.txt": "mine" }), "a.mll");
  const store = new Store(notebook);
  const keys = [1, 2, 3].map((digit) => String(digit).repeat(32));
  for (const [age, key] of keys.entries()) {
    store.write(key, new Uint8Array(400_000));
    fs.utimesSync(`${notebook}.results/${key}.bin`, 100 + age, 100 + age);
  }
  vi.stubEnv("MLL_STORE_MB", "1");
  store.trim();
  vi.unstubAllEnvs();
  expect(keys.map((key) => store.read(key) !== undefined)).toEqual([false, true, true]);
  expect(fs.existsSync(`${notebook}.results/notes.txt`)).toBe(true);
});

test("typed arrays and numbers that JSON lacks come back from the store as they were", () => {
  const store = new Store(path.join(makeFolder(), "a.mll"));
  const value = {
    a: Uint8Array.of(1, 2, 3),
    b: Float64Array.of(0, 1.5, Number.NaN).subarray(1),
    c: [Number.NaN, -Infinity, null, "\0"],
  };
  store.write("a".repeat(32), value);
  expect(store.read("a".repeat(32)).value).toEqual(value);
});
