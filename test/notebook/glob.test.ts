import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { globFiles } from "../../src/notebook/glob.ts";
import { makeFolder, runCards } from "../support/notebook.ts";

const NAMES = ["a1.csv", "a2.csv", "a10.csv", ".a3.csv", "run (1)/b.csv", "run [2]/b.csv", "run [2]/deep/c+.csv"];

function tree() {
  const folder = path.join(makeFolder(), "study (old) [1]");
  for (const name of NAMES) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), "w\n1\n");
  }
  return folder;
}

const matches = (folder, pattern) =>
  globFiles(folder, pattern).map((file) => path.relative(folder, file).replaceAll(path.sep, "/"));

/** Permissions do not hold for the superuser, who often runs the tests. */
function forbidListing(folder) {
  const { readdirSync } = fs;
  vi.spyOn(fs, "readdirSync").mockImplementation((place, options) => {
    if (place === folder) throw new Error(`EACCES: permission denied, scandir '${place}'`);
    return readdirSync(place, options);
  });
}
afterEach(() => vi.restoreAllMocks());

test.each([
  ["*.csv", ["a1.csv", "a10.csv", "a2.csv"]],
  ["./a?.csv", ["a1.csv", "a2.csv"]],
  ["a[!1].csv", ["a2.csv"]],
  ["a[0-1]*", ["a1.csv", "a10.csv"]],
  ["a{2..12}.csv", ["a10.csv", "a2.csv"]],
  ["{a1,run (1)/*}.csv", ["a1.csv", "run (1)/b.csv"]],
  ["run (1)/*.csv", ["run (1)/b.csv"]],
  ["run [2]/*.csv", ["run [2]/b.csv"]],
  ["* (1)/../*/b.csv", ["run (1)/b.csv", "run [2]/b.csv"]],
  ["**/c+*.csv", ["run [2]/deep/c+.csv"]],
  ["run [2]/**", ["run [2]/b.csv", "run [2]/deep/c+.csv"]],
])("%s matches as in a shell", (pattern, expected) => expect(matches(tree(), pattern)).toEqual(expected));

test("an absolute pattern needs no right to list the folders above its first wildcard", () => {
  const folder = tree();
  forbidListing(path.dirname(folder));
  expect(matches(folder, `${folder.replaceAll(path.sep, "/")}/a1*.csv`)).toEqual(["a1.csv", "a10.csv"]);
});

test.each([
  ["a4.csv", "a*.csv"],
  ["run3", "run*/b.csv"],
  ["run3", "**/b.csv"],
  ["run (1)/c.csv", "run*/c.csv"],
])("the broken link %s is refused by %s, and by no pattern that cannot match it", (link, pattern) => {
  const folder = tree();
  fs.symlinkSync("unmounted", path.join(folder, link));
  expect(() => globFiles(folder, pattern)).toThrow(/is a link to unmounted, which is not there/);
  expect(matches(folder, "a2*")).toEqual(["a2.csv"]);
});

test("links to folders are followed, and give no file twice", () => {
  const folder = tree();
  fs.symlinkSync("run (1)", path.join(folder, "used"));
  fs.symlinkSync("..", path.join(folder, "run (1)/up"));
  expect(matches(folder, "u*/b.csv")).toEqual(["used/b.csv"]);
  expect(matches(folder, "**/b.csv")).toEqual(["run (1)/b.csv", "run [2]/b.csv"]);
});

test("a sample is refused if a folder of its files cannot be listed", async () => {
  const folder = tree();
  forbidListing(path.join(folder, "run (1)"));
  const run = runCards(`{sample: s, file: ${JSON.stringify(`${folder}/run*/*.csv`)}}`);
  await expect(run).rejects.toThrow(/cannot be read.*permission denied.*run \(1\)/);
});
