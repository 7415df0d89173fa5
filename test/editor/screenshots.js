// Remakes media/screenshots from the Z′ example in the packaged extension: npm run package, and then run this.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { until } from "../support/until.cjs";
import { findCodeServer, startCodeServer, VSIX } from "./code-server.js";
import { launchBrowser, Workbench } from "./workbench.js";

const SIDE_BAR_EDGE = 470;

const home = fs.mkdtempSync(path.join(os.tmpdir(), "mll-screenshots-"));
const folder = path.join(home, "zprime-search");
fs.mkdirSync(folder);
const server = await startCodeServer(findCodeServer(), home, [VSIX]);
const browser = await launchBrowser();
const editor = await new Workbench(folder).open({ browser, url: server.url, viewport: { width: 1500, height: 1050 } });
const { page } = editor;

/** Saves the window once its plots are drawn and two pictures in a row are alike. */
async function capture(name) {
  let last;
  const picture = await until("the window to settle", async () => {
    const [previous, next] = [last, await page.screenshot()];
    last = next;
    const blanks = await Promise.all(
      page.frames().map((frame) => frame.locator(".mll-plots:visible .mll-canvas:empty").count()),
    );
    return !blanks.some(Boolean) && previous?.equals(next) && next;
  });
  fs.writeFileSync(path.resolve(import.meta.dirname, `../../media/screenshots/${name}.png`), picture);
}

async function useTheme(theme, className) {
  await editor.useTheme(theme);
  await editor.frameWith(`body.${className} .mll-side-panel`);
  await editor.frameWith(`body.${className} .output .mll-card`);
}

async function widenSideBar() {
  const { x, width } = await page.locator(".part.sidebar").boundingBox();
  await page.mouse.move(x + width, 500);
  await page.mouse.down();
  await page.mouse.move(SIDE_BAR_EDGE, 500);
  await page.mouse.up();
}

try {
  await editor.command("MLL: Show Results");
  await widenSideBar();
  await editor.runZprime();
  await editor.select("z");
  await editor.select("mu95");
  await useTheme("Light Modern", "vscode-light");
  await (await editor.output("mu95")).hover({ position: { x: 300, y: 10 } });
  const offset = (await (await editor.output("mu95")).boundingBox()).y - 135;
  await until("the limit at the top", async () => {
    await page.mouse.wheel(0, offset / 10);
    return (await (await editor.output("mu95")).boundingBox()).y < 200;
  });
  await capture("limit");

  await useTheme("Dark Modern", "vscode-dark");
  await editor.select("bdt");
  await capture("classifier");

  await editor.line(/-\sphi2/).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.insertText("- pt1 + p");
  await editor.output("bdt", "invalid");
  await page.keyboard.press("Control+Space");
  await page.getByRole("option", { name: /^pt2, / }).waitFor();
  await capture("completion");
} finally {
  await browser.close();
  await server.stop();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
