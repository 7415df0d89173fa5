// Measures activation and the sliders on the Z′ example in the packaged extension: npm run package, and then run this.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findCodeServer, startCodeServer, VSIX } from "./code-server.js";
import { launchBrowser, Workbench } from "./workbench.js";

const STEPS = 12;

/** In the webview: the milliseconds from moving a slider by one stop to the new number, and to the new plot. */
async function timeStep(slider) {
  const section = slider.closest(".mll-sliders");
  const start = performance.now();
  const changed = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        resolve(performance.now() - start);
      });
      observer.observe(section.querySelector(selector), { childList: true });
    });
  const times = Promise.all([changed(".mll-explored"), changed(".mll-canvas")]);
  slider.valueAsNumber += 1;
  slider.dispatchEvent(new Event("input"));
  return times;
}

const home = fs.mkdtempSync(path.join(os.tmpdir(), "mll-timings-"));
const folder = fs.mkdtempSync(path.join(home, "work-"));
const server = await startCodeServer(findCodeServer(), home, [VSIX]);
const browser = await launchBrowser();
try {
  const editor = await new Workbench(folder).open({
    browser,
    url: server.url,
    viewport: { width: 1500, height: 1050 },
  });
  await editor.command("MLL: Show Results");
  await editor.runZprime();
  await editor.select("z");
  await editor.select("mu95");
  const panel = await editor.sidePanel();
  await panel.locator(".mll-sliders .mll-canvas svg").waitFor();
  for (const name of ["Luminosity", "Signal yield"]) {
    const steps = [];
    for (let step = 0; step < STEPS; step++) {
      await editor.page.waitForTimeout(400);
      steps.push(await panel.getByRole("slider", { name }).evaluate(timeStep));
    }
    const median = (part) => Math.round(steps.map((times) => times[part]).sort((a, b) => a - b)[STEPS / 2]);
    console.log(`${name} slider, median of ${STEPS} steps: ${median(0)} ms to the number, ${median(1)} ms to the plot`);
  }
  await editor.command("Developer: Show Running Extensions");
  console.log(
    await editor.page.locator(".extension", { hasText: "MLL" }).locator(".activation-time").first().innerText(),
  );
} finally {
  await browser.close();
  await server.stop();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
