import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE_MS, until } from "../support/until.cjs";
import { findOnPath } from "./code-server.js";

export function launchBrowser() {
  const executablePath = process.env.MLL_CHROMIUM || findOnPath("chromium", "chromium-browser", "google-chrome");
  if (!executablePath) throw new Error("The browser tests need Chromium on PATH, or its path in MLL_CHROMIUM.");
  // Nothing but loopback resolves, so whatever works has needed no network.
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

/** Waits until a plot within `place` has axes and a curve. */
export async function drawn(place) {
  const curve = '.role-mark:is(.mark-line, .mark-area) path[d*="L"]';
  await place.locator(`.mll-canvas svg:has(.role-axis) ${curve}`).first().waitFor({ state: "attached" });
}

/** The heights of the lines that are drawn within `place`, as Vega holds them on their paths. */
export const drawnHeights = (place) =>
  place.evaluate((root) =>
    [...root.querySelectorAll(".mll-canvas .role-mark.mark-line path")].flatMap((path) =>
      path.__data__.mark.items.map(({ datum }) => datum.y).filter(Number.isFinite),
    ),
  );

/** VS Code in a browser page, driven as a user would. */
export class Workbench {
  #hosts;

  constructor(folder) {
    this.folder = folder;
  }

  async open({ browser, url, hosts, viewport = { width: 1500, height: 1000 } }) {
    this.#hosts = hosts;
    this.page = await (await browser.newContext({ viewport })).newPage();
    this.page.setDefaultTimeout(PATIENCE_MS);
    this.input = this.page.locator(".quick-input-widget .quick-input-box input");
    await this.page.goto(`${url}?folder=${encodeURIComponent(this.folder)}`);
    await this.ready();
    return this;
  }

  async reload() {
    this.#hosts.forget(this.folder);
    await this.page.reload();
    await this.ready();
  }

  /** Leaving the page first ends its extension host, which code-server would keep for hours. */
  async close() {
    await this.page?.goto("about:blank");
    await this.page?.context().close();
  }

  /** Calls `action(vscode, ...given)` in the extension host. It may use `require`, and only JSON passes either way. */
  inHost(action, ...given) {
    return this.#hosts.call(this.folder, action, given);
  }

  /** Until the extension has registered, a .mll file would open as text. */
  ready() {
    return this.page.locator('.activitybar [aria-label^="MLL"]').first().waitFor();
  }

  row(text) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  }

  /** Types into the palette and takes a row. A page that is still starting may close the palette, so it tries again. */
  async #quickOpen(typed, row) {
    await until(`"${row}" in the palette`, async () => {
      if (await this.input.isVisible()) await this.input.press("Escape", { timeout: 5000 });
      await this.page.locator(".command-center-center").click({ timeout: 5000 });
      await this.input.fill(typed, { timeout: 5000 });
      await this.row(row).click({ timeout: 15_000 });
      return true;
    });
  }

  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async useTheme(name) {
    await this.command("Preferences: Color Theme");
    await this.page.locator(".quick-input-list .label-name").getByText(name, { exact: true }).first().click();
  }

  /** Presses a button of the notebook's toolbar. */
  toolbar(label) {
    return this.page.locator(".notebook-toolbar-container .action-item:visible", { hasText: label }).click();
  }

  async openFile(name) {
    await this.#quickOpen(name, name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  /** Waits for the prompt with this title. */
  prompt(title) {
    return this.page.locator(".quick-input-title", { hasText: title }).waitFor();
  }

  async pick(title, row) {
    await this.prompt(title);
    await this.input.fill(row);
    await this.row(row).click();
  }

  async accept(title, text) {
    await this.prompt(title);
    if (text !== undefined) await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Waits until the file dialog has filled in its suggestion, which would replace anything typed before. */
  suggests(ending) {
    return until(`a suggested name that ends in ${ending}`, async () =>
      (await this.input.inputValue()).endsWith(ending),
    );
  }

  /** The frame of the webview in which `selector` matches something visible, as a tab in the background has none. */
  frameWith(selector) {
    return until(`a webview with ${selector}`, async () => {
      for (const frame of this.page.frames()) {
        if (
          await frame
            .locator(`${selector}:visible`)
            .count()
            .catch(() => 0)
        )
          return frame;
      }
    });
  }

  /** A card's output under its cell, once it is in this state. */
  async output(name, state = "fresh") {
    const selector = `.output .mll-card[data-card="${name}"][data-state="${state}"]`;
    return (await this.frameWith(selector)).locator(selector);
  }

  async sidePanel() {
    return (await this.frameWith(".mll-side-panel")).locator(".mll-side-panel");
  }

  async plotPanel() {
    return (await this.frameWith(".mll-plot-panel")).locator(".mll-plot-panel");
  }

  /** The toolbar shows before its notebook has loaded, so this waits until the side panel lists one of its cards. */
  async runAll(card) {
    await (await this.sidePanel()).locator(`li[data-card="${card}"]`).waitFor();
    await this.toolbar("Run All");
  }

  async runZprime() {
    await this.command("MLL: Open an Example");
    await this.pick("Open an Example", "A 6 TeV Z′");
    await this.runAll("mu95");
  }

  /** Selects a card in the side panel, which also scrolls to its cell, once it is in this state. */
  async select(name, state = "fresh") {
    const panel = await this.sidePanel();
    await panel.locator(`li[data-card="${name}"]:has(.mll-${state})`).click();
    return panel.locator(`.mll-card[data-card="${name}"]`);
  }

  /** Opens a notebook of the folder, and waits until the side panel shows it. */
  async openNotebook(name, options = { preview: false }) {
    await this.inHost(
      async ({ commands, Uri }, file, options) => {
        await commands.executeCommand("mll.showResults");
        await commands.executeCommand("vscode.openWith", Uri.file(file), "mll", options);
      },
      path.join(this.folder, name),
      options,
    );
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
    await (await this.sidePanel()).locator(`.mll-notebook:text-is("${name}")`).waitFor();
  }

  /** Closes every editor and notification, and drops unsaved changes. */
  closeAll() {
    return this.inHost(async ({ commands, window }) => {
      await commands.executeCommand("workbench.action.closeQuickOpen");
      while (window.tabGroups.all.some(({ tabs }) => tabs.length > 0)) {
        const group = window.tabGroups.activeTabGroup;
        await commands.executeCommand(
          group.tabs.length > 0 ? "workbench.action.revertAndCloseActiveEditor" : "workbench.action.closeGroup",
        );
      }
      await commands.executeCommand("notifications.clearAll");
    });
  }

  /** Runs a command by its id, and does not wait for what it starts. */
  execute(id, ...given) {
    return this.inHost(({ commands }, id, given) => void commands.executeCommand(id, ...given), id, given);
  }

  /** Runs commands by their ids, each once the one before has ended. */
  inTurn(...ids) {
    return this.inHost(async ({ commands }, ids) => {
      for (const id of ids) await commands.executeCommand(id);
    }, ids);
  }

  /** Selects the first match of a pattern in the visible notebook's cells, or its first group, with the focus there. */
  async selectText(pattern) {
    const find = async ({ commands, window, NotebookRange, Selection }, source) => {
      const [{ notebook, viewColumn }] = window.visibleNotebookEditors;
      const pattern = new RegExp(source, "dm");
      const { index, document } = notebook.getCells().find((cell) => pattern.test(cell.document.getText()));
      const selections = [new NotebookRange(index, index + 1)];
      await window.showNotebookDocument(notebook, { viewColumn, selections });
      await commands.executeCommand("notebook.cell.edit");
      if (window.activeTextEditor?.document !== document) return false;
      const ends = pattern.exec(document.getText()).indices.at(-1);
      window.activeTextEditor.selection = new Selection(...ends.map((offset) => document.positionAt(offset)));
      // A round trip, after which the selection has arrived.
      return commands.getCommands().then(() => true);
    };
    const focused = this.page.locator(".notebookOverlay .monaco-editor.focused");
    await until(`the cursor on ${pattern}`, async () => (await this.inHost(find, pattern.source)) && focused.count());
  }

  /** Types over the first match of a pattern, or over its first group. */
  async typeOver(pattern, text) {
    await this.selectText(pattern);
    await (text === "" ? this.page.keyboard.press("Delete") : this.page.keyboard.type(text));
    // This is also a round trip, after which the extension host has heard of every key.
    await this.inTurn("hideSuggestWidget");
  }

  /** Answers a file dialog with a name within the folder, once it has suggested one with this ending. */
  async saveAs(title, suggested, name) {
    await this.suggests(suggested);
    const file = path.join(this.folder, name);
    const isNew = !fs.existsSync(file);
    await this.accept(title, file);
    // The dialog ignores Enter while it lists the folder that was just typed.
    const input = this.page.locator(".quick-input-widget input[type=text]:visible");
    for (let tries = 0; isNew && tries < 20; tries++) {
      const hasClosed = await input.waitFor({ state: "hidden", timeout: 1500 }).then(
        () => true,
        () => false,
      );
      if (hasClosed || (await input.inputValue({ timeout: 500 }).catch(() => "")) !== file) return;
      await this.page.keyboard.press("Enter");
    }
  }

  /** Waits until the status bar counts this many errors. */
  problemCount(count) {
    return this.page.locator('[id="status.problems"]', { hasText: new RegExp(`^\\s*${count}\\s`) }).waitFor();
  }

  notification(text) {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** A line of a cell's editor. */
  line(text) {
    return this.page.locator(".notebookOverlay .view-line", { hasText: text }).first();
  }
}
