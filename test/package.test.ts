import { execSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

test("the npm package has every built file but the extension, as figures share the editor's typesetter", () => {
  const built = readdirSync("dist", { recursive: true })
    .map((name) => `dist/${name}`.replaceAll("\\", "/"))
    .filter((path) => statSync(path).isFile());
  // Packing the project itself would build it again under the other tests, so empty files stand in for it.
  const folder = mkdtempSync(join(tmpdir(), "mll-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const path of built) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), "");
  }
  copyFileSync(".npmignore", join(folder, ".npmignore"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "mll", version: "0.0.0" }));
  const listing = execSync("npm pack --dry-run --json", { cwd: folder, encoding: "utf8" });
  expect(built.filter((path) => !listing.includes(`"${path}"`))).toEqual(["dist/extension.cjs"]);
});
