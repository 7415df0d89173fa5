import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, it } from "mocha";
import { VSIX } from "../code-server.js";
import { useWindow } from "../harness.js";

describe("the package", () => {
  const editor = useWindow("suite");

  it("is under 20 MB", () => assert.ok(fs.statSync(VSIX).size < 20e6));

  it("passes the suite that also runs in desktop VS Code", async () => {
    const suite = path.resolve(import.meta.dirname, "../suite/index.cjs");
    const { passed, lines } = await editor.inHost((vscode, file) => require(file).runSuite(vscode), suite);
    console.log(lines.join("\n"));
    assert.ok(passed);
  });
});
