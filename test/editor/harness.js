// The one code-server and the one browser that all topics share. Each topic gets a window on a folder of its own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { after, afterEach, before } from "mocha";
import { lacks, startSlurm } from "../support/slurm-cluster.js";
import { findCodeServer, startCodeServer, VSIX } from "./code-server.js";
import { listenForHosts } from "./extension-host.js";
import { makeWorkspace } from "./fixtures.cjs";
import { launchBrowser, Workbench } from "./workbench.js";

export const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mll-editor-")));

/** `slurm` is there only where Slurm is installed, and a topic has called `wantSlurm`. */
export const shared = {};

export const wantSlurm = () => {
  shared.wantsSlurm = !lacks("slurmctld");
};

before(async () => {
  const driver = path.join(home, "driver.vsix");
  const cwd = path.join(import.meta.dirname, "driver");
  await createVSIX({ cwd, packagePath: driver, dependencies: false, allowMissingRepository: true, skipLicense: true });
  if (shared.wantsSlurm) shared.slurm = await startSlurm();
  shared.hosts = listenForHosts(path.join(home, "hosts.sock"));
  const variables = { ...shared.slurm?.env, ...shared.hosts.env };
  shared.server = await startCodeServer(findCodeServer(), home, [VSIX, driver], variables);
  shared.browser = await launchBrowser();
});

after(async () => {
  await shared.browser?.close();
  await shared.server?.stop();
  await shared.slurm?.stop();
  shared.hosts?.close();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

/**
 * Gives the enclosing `describe` a window on a new folder, which holds signal.csv, background.csv and these files.
 * The window opens before the first test. A test that fails leaves a picture of it.
 */
export function useWindow(name, files = {}, viewport = undefined) {
  const editor = new Workbench(makeWorkspace(path.join(home, name), files));
  before(() => editor.open({ ...shared, url: shared.server.url, viewport }));
  after(() => editor.close());
  afterEach(async function () {
    if (this.currentTest.state !== "failed") return;
    const picture = path.join(os.tmpdir(), `mll-${name}-${this.currentTest.title.replace(/\W+/g, "-").slice(-40)}.png`);
    await editor.page.screenshot({ path: picture });
    console.log(`${this.currentTest.err.message}\nThe window at that moment is in ${picture}.`);
  });
  return editor;
}
