// Runs the built command line under Windows' own Node.js, through Wine: node test/windows/run.js PATH/node.exe [WORD].
// WORD picks checks by their titles.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [windowsNode, word = ""] = process.argv.slice(2);
const root = path.resolve(import.meta.dirname, "../..");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mll-windows-"));
const env = { ...process.env, WINEPREFIX: path.join(scratch, "wine"), WINEDEBUG: "-all", LC_ALL: "C.UTF-8" };

/** MLL and the notebooks lie on drive C, under names such as people have there. */
const home = path.join(env.WINEPREFIX, "drive_c", "Zoë (work)");
const [CLI, folder] = [String.raw`C:\Zoë (work)\mll\dist\node\cli.js`, path.join(home, "examples")];

/** Gives the standard output. It goes through files, as pipes fail under Wine. */
function run(program, args, cwd, status = 0) {
  const files = ["out", "err"].map((name) => path.join(scratch, name));
  const descriptors = files.map((file) => fs.openSync(file, "w"));
  const ended = spawnSync(program, args, { cwd, env, stdio: ["ignore", ...descriptors], timeout: 900_000 });
  for (const descriptor of descriptors) fs.closeSync(descriptor);
  const [stdout, stderr] = files.map((file) => fs.readFileSync(file, "utf8"));
  assert.equal(ended.status, status, `${args.join(" ")}: ${ended.error ?? stderr}`);
  return { stdout, stderr };
}

const onWindows = (args, status) => run("wine", [path.resolve(windowsNode), CLI, ...args], folder, status);
const onLinux = (args) => run(process.execPath, [path.join(root, "dist/node/cli.js"), ...args], folder);

/** The two versions of V8 may round a power differently, which a fit can carry into the later digits. */
function assertSame(found, expected, place) {
  if (typeof expected === "number") {
    assert.ok(
      Math.abs(found - expected) <= 1e-6 * Math.max(1, Math.abs(expected)),
      `${place}: ${found}, not ${expected}`,
    );
  } else if (typeof expected === "object" && expected !== null) {
    assert.deepEqual(Object.keys(found), Object.keys(expected), place);
    for (const key of Object.keys(expected)) assertSame(found[key], expected[key], `${place}.${key}`);
  } else assert.equal(found, expected, place);
}

/** Less simulation, where an example has that as a parameter, keeps the run to minutes. */
const SMALLER = { "paper-gaussians.mll": ["--set", "simulated=10000"] };

function sameAsOnLinux(notebook) {
  const args = ["run", notebook, "--json", ...(SMALLER[notebook] ?? [])];
  const expected = JSON.parse(onLinux(args).stdout);
  onWindows(["clear", notebook]);
  const { stdout, stderr } = onWindows(args);
  assert.doesNotMatch(stderr, /could not be stored/);
  assert.match(stderr, /done in/);
  assertSame(JSON.parse(stdout), expected, notebook);
}

const examples = fs.readdirSync(path.join(root, "examples")).filter((name) => name.endsWith(".mll"));
const CHECKS = {
  ...Object.fromEntries(examples.map((name) => [`${name} gives the numbers of Linux`, () => sameAsOnLinux(name)])),
  "zprime.mll is reused, drawn and exported"() {
    onWindows(["run", "zprime.mll"]);
    const { stderr } = onWindows(["run", "zprime.mll", "mu95", "--figures", "out\\figures", "--format", "svg,pdf,png"]);
    assert.doesNotMatch(stderr, /done in/);
    for (const format of ["svg", "pdf", "png"])
      assert.ok(fs.existsSync(path.join(folder, `out/figures/mu95-cls.${format}`)));
    // The second export replaces the first.
    for (const file of ["a.json", "a.json", "a.zip"])
      onWindows(["export", "zprime.mll", "mu95", "--to", `out\\${file}`]);
    assert.ok(JSON.parse(fs.readFileSync(path.join(folder, "out/a.json"), "utf8")));
  },
  "the readers in WebAssembly and TensorFlow.js work, from a notebook with Windows' paths and line ends"() {
    const fixtures = [
      "arrays/fixtures/compressed.h5",
      "root/fixtures/by-root-lzma.root",
      "fixtures/parquet/zstd.parquet",
    ];
    for (const file of fixtures)
      fs.cpSync(path.join(root, "test/events/formats", file), path.join(folder, "in", path.basename(file)));
    const cards = [
      String.raw`sample: hdf5|file: C:\Zoë (work)\examples\in\compressed.h5|tree: blosc`,
      String.raw`sample: root|file: in\by-*.root`,
      String.raw`sample: parquet|file: C:\Zoë (work)\examples\in\*.parquet`,
      "sample: s|generate: {events: 2000, gaussian: {mean: 1, dim: 2}}",
      "sample: b|generate: {events: 2000, gaussian: {mean: -1, dim: 2}}",
      "classifier: c|signal: s|background: b|method: tensorflow|epochs: 5",
    ];
    fs.writeFileSync(path.join(folder, "own.mll"), `\`\`\`mll|${cards.join("|---|")}|\`\`\`|`.replaceAll("|", "\r\n"));
    const { results } = JSON.parse(onWindows(["run", "own.mll", "--json"]).stdout);
    assert.deepEqual([results.hdf5.events, results.root.events], [60, 300]);
    assert.ok(results.parquet.events > 0 && results.c.auc > 0.9);
    assert.match(onWindows(["inspect", "in\\compressed.h5"]).stdout, /blosc2: 60 events/);
    assert.match(onWindows(["export", "own.mll", "parquet", "--to", "IN\\ZSTD.parquet"], 1).stderr, /reads/);
  },
};

try {
  // Wine's server would otherwise end a few seconds after each program, and one that starts just then fails.
  fs.mkdirSync(env.WINEPREFIX);
  run("wineserver", ["--persistent"], scratch);
  run("wine", ["winecfg", "-v", "win10"], scratch);
  fs.cpSync(path.join(root, "dist"), path.join(home, "mll/dist"), { recursive: true });
  fs.cpSync(path.join(root, "examples"), folder, { recursive: true, filter: (file) => !file.endsWith(".results") });
  for (const [title, check] of Object.entries(CHECKS).filter(([title]) => title.includes(word))) {
    const started = performance.now();
    try {
      check();
      console.log(`✓ ${title} (${Math.round((performance.now() - started) / 1000)} s)`);
    } catch (error) {
      console.log(`✗ ${title}\n  ${error.message}`);
      process.exitCode = 1;
    }
  }
} finally {
  // This ends the server of this prefix alone, which writes to its folder as it does.
  spawnSync("wineserver", ["--kill"], { env });
  spawnSync("wineserver", ["--wait"], { env });
  fs.rmSync(scratch, { recursive: true, force: true });
}
