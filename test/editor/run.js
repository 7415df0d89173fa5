// Tests mll.vsix: the suite in desktop VS Code where that can be had, and all tests in code-server.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { downloadAndUnzipVSCode, runTests, runVSCodeCommand } from "@vscode/test-electron";
import Mocha from "mocha";
import { findCodeServer, VSIX } from "./code-server.js";

const here = (file) => path.join(import.meta.dirname, file);

/** The library names a program that VS Code no longer has on macOS, and its mended release needs Node.js 22. */
function mendedForMac(executable) {
  if (process.platform !== "darwin") return executable;
  const contents = path.resolve(executable, "../..");
  const plist = fs.readFileSync(path.join(contents, "Info.plist"), "utf8");
  return path.join(contents, "MacOS", /<key>CFBundleExecutable<\/key>\s*<string>(.*?)<\/string>/.exec(plist)[1]);
}

/** Whether the suite ran. It throws if the suite fails. */
async function testOnDesktop() {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    console.log("Desktop VS Code needs a display, and there is none.");
    return false;
  }
  const vscodeExecutablePath = await downloadAndUnzipVSCode().catch((error) => {
    console.log(`Desktop VS Code could not be downloaded: ${error.message}`);
  });
  if (!vscodeExecutablePath) return false;
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "mll-desktop-"));
  try {
    const workspace = fs.mkdtempSync(path.join(home, "workspace-"));
    const profile = [`--user-data-dir=${path.join(home, "data")}`, `--extensions-dir=${path.join(home, "ext")}`];
    await runVSCodeCommand([...profile, "--install-extension", VSIX]);
    await runTests({
      vscodeExecutablePath: mendedForMac(vscodeExecutablePath),
      extensionDevelopmentPath: here("driver"),
      extensionTestsPath: here("suite/index.cjs"),
      launchArgs: [workspace, ...profile],
    });
    return true;
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { grep: { type: "string" }, repeats: { type: "string", default: "2" } },
});

/**
 * VS Code drops a key or a click that comes while it redraws, so a topic that fails is run again whole, in a new editor.
 * `--repeats 0` forbids that.
 */
function passesAgain(files) {
  const repeats = Number(values.repeats);
  if (!(repeats > 0) || files.includes(undefined)) return false;
  console.log(`Running again: ${files.map((file) => path.basename(file)).join(", ")}`);
  const options = ["--repeats", String(repeats - 1), ...(values.grep ? ["--grep", values.grep] : [])];
  return spawnSync(process.execPath, [import.meta.filename, ...options, ...files], { stdio: "inherit" }).status === 0;
}

/** Whether the tests ran. Arguments name files of topics/ to run alone, and --grep picks tests by their titles. */
async function testInCodeServer() {
  if (!findCodeServer()) {
    console.log("code-server is not on PATH, and MLL_CODE_SERVER does not name its prefix.");
    return false;
  }
  const mocha = new Mocha({ timeout: 900_000, slow: 0, grep: values.grep });
  const topics = positionals.length > 0 ? positionals : fs.readdirSync(here("topics"));
  for (const topic of topics) mocha.addFile(here(`topics/${path.basename(topic, ".js")}.js`));
  await mocha.loadFilesAsync();
  const failed = new Set();
  await new Promise((resolve) => mocha.run(resolve).on("fail", (test) => failed.add(test.file ?? test.parent?.file)));
  if (failed.size > 0 && !passesAgain([...failed])) process.exitCode = 1;
  return true;
}

const ran = [await testOnDesktop(), await testInCodeServer()];
if (!ran.includes(true)) {
  console.error("No editor could be tested. See docs/architecture.md for what to install.");
  process.exitCode = 1;
}
