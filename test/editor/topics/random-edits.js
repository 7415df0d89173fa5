// MLL_EDIT_SEEDS=1,2,3 and MLL_EDITS=100 make a longer search.
import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, it } from "mocha";
import { until } from "../../support/until.cjs";
import { eventsCsv, notebookOf } from "../fixtures.cjs";
import { useWindow } from "../harness.js";
import { agrees } from "../truth.js";

const SEEDS = (process.env.MLL_EDIT_SEEDS ?? "1").split(",").map(Number);
const EDITS = Number(process.env.MLL_EDITS ?? 30);

const NOTEBOOK = `---\nseed: 5\n---\n${notebookOf(
  "parameters: {events: 12}\n---\nsample: sig\nfile: signal.csv\ncut: pt > 100",
  [
    "likelihood: search\ncounts: {signal: [$events], background: [50]}",
    "limit: mu\nlikelihood: search\nmethod: asymptotic",
    "significance: z\nlikelihood: search\nmethod: asymptotic",
  ].join("\n---\n"),
  "limit: toys\nlikelihood: search\nmethod: toys\ntoys: 1000",
)}`;

/** Park and Miller's generator. */
function randomStream(seed) {
  let state = seed;
  const below = (count) => {
    for (let warm = 0; warm < 3; warm++) state = (state * 48271) % 2147483647;
    return state % count;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** Each edit gives a word on what it did, or nothing if the notebook has no place for it. */
function editsOf(editor, name, { below, pick }) {
  const texts = () =>
    editor.inHost(({ window }) =>
      window.visibleNotebookEditors[0].notebook.getCells().map(({ document }) => document.getText()),
    );
  const someMatch = async (pattern) => pick([...(await texts()).join("\n\n").matchAll(pattern)]);
  const selectCell = async (from = 0) => {
    const index = from + below(Math.max(1, (await texts()).length - from));
    await editor.inHost(async ({ commands, window, NotebookRange }, index) => {
      const [{ notebook, viewColumn }] = window.visibleNotebookEditors;
      await window.showNotebookDocument(notebook, { viewColumn, selections: [new NotebookRange(index, index + 1)] });
      await commands.executeCommand("notebook.cell.quitEdit");
    }, index);
    return `cell ${index}`;
  };
  const onCell = async (...ids) => {
    const cell = await selectCell();
    await editor.inTurn(...ids);
    return cell;
  };
  const typeNumber = async () => {
    const key = (await someMatch(/(events: |background: \[|pt > |seed: )\d+/g))?.[1];
    const value = String(pick([12, 50, 100, 120]));
    if (key) await editor.typeOver(new RegExp(`${key.replace("[", "\\[")}(\\d+)`), value);
    return key && key + value;
  };
  const someName = async () => (await someMatch(/^(?:limit|significance|likelihood): \w+$/gm))?.[0];
  const close = async (command) => {
    await selectCell();
    await editor.inTurn(command);
    await editor.openNotebook(name, { preview: false, viewColumn: 1 });
  };
  return {
    type: typeNumber,
    async "type in a name"() {
      const line = await someName();
      if (line) await editor.typeOver(new RegExp(`^${line}()$`), "x");
      return line;
    },
    async "delete a card's text"() {
      const card = (await someMatch(/\n---\n(?:limit|significance): \w+\n/g))?.[0];
      if (card) await editor.typeOver(new RegExp(`${card}(?:.+\\n)*?method: \\w+`), "");
      return card?.slice(5, -1);
    },
    async rename() {
      const line = await someName();
      if (!line) return undefined;
      await editor.selectText(new RegExp(`^${line}()$`));
      // A name that is misspelt or taken is refused, which is an outcome too.
      await editor.inHost(
        async ({ commands, window, workspace }, to) => {
          const { document, selection } = window.activeTextEditor;
          const edit = commands.executeCommand(
            "vscode.executeDocumentRenameProvider",
            document.uri,
            selection.active,
            to,
          );
          await edit.then(workspace.applyEdit, () => {});
        },
        `card${below(100)}`,
      );
      return line;
    },
    async split() {
      const line = (await someMatch(/^---\n(\w+: \w+)$/gm))?.[1];
      if (!line) return undefined;
      await editor.selectText(new RegExp(`^---\\n()${line}$`));
      await editor.inTurn("notebook.cell.split");
      return line;
    },
    "move up": () => onCell("notebook.cell.moveUp"),
    "move down": () => onCell("notebook.cell.moveDown"),
    "delete a cell": async () => ((await texts()).length > 4 ? onCell("notebook.cell.delete") : undefined),
    "delete a cell and undo": () => onCell("notebook.cell.delete", "undo"),
    undo: () => onCell("undo"),
    "undo in a cell": () => onCell("notebook.cell.edit", "undo"),
    "run a cell": () => onCell("notebook.cell.execute"),
    "run all": () => onCell("notebook.execute"),
    async "type and run all"() {
      const typed = await typeNumber();
      await editor.inTurn("notebook.execute");
      return typed ?? "";
    },
    async "edit during a run"() {
      await typeNumber();
      await editor.execute("notebook.execute");
      const ids = pick([["notebook.cell.moveDown"], ["notebook.cell.delete", "undo"], ["notebook.cell.edit", "undo"]]);
      return `${ids} in ${await onCell(...ids)}`;
    },
    async stop() {
      await typeNumber();
      let hasEnded = false;
      const run = editor.inTurn("mll.runStale").then(() => {
        hasEnded = true;
      });
      const moment = pick([".mll-running", ".mll-fresh", ".mll-state"]);
      const panel = await editor.sidePanel();
      await until(moment, () => hasEnded || panel.locator(`li ${moment}`).count());
      await editor.inTurn("mll.stop");
      await run;
      return moment;
    },
    async "change the data"() {
      fs.writeFileSync(path.join(editor.folder, "signal.csv"), eventsCsv(below(3), 1));
      return "";
    },
    "close and reopen": () => close("workbench.action.closeActiveEditor").then(() => ""),
    async "type, discard and reopen"() {
      await typeNumber();
      await close("workbench.action.revertAndCloseActiveEditor");
      return "";
    },
    async "select in the side panel"() {
      const rows = (await editor.sidePanel()).locator("li[data-card]");
      const count = await rows.count();
      if (count > 0) await rows.nth(below(count)).click();
      return "";
    },
  };
}

describe("random edits", () => {
  const editor = useWindow("random", Object.fromEntries(SEEDS.map((seed) => [`seed-${seed}.mll`, NOTEBOOK])), {
    width: 1400,
    height: 4200,
  });
  afterEach(() => editor.closeAll());

  for (const seed of SEEDS) {
    it(`leave cells, side panel and plot panel in agreement with mll run, from seed ${seed}`, async () => {
      const [name, random] = [`seed-${seed}.mll`, randomStream(seed)];
      // An empty group would close, and the notebook reopen over the plot panel.
      await editor.inHost(({ workspace }) =>
        workspace.getConfiguration().update("workbench.editor.closeEmptyGroups", false),
      );
      await editor.openNotebook(name, { preview: false, viewColumn: 1 });
      await editor.runAll("mu");
      await (await editor.select("mu")).getByTitle("Open plot in panel").first().click();
      await editor.plotPanel();
      const edits = Object.entries(editsOf(editor, name, random));
      const done = [];
      while (done.length < EDITS) {
        const [title, edit] = random.pick(edits);
        try {
          const detail = await edit();
          if (detail === undefined) continue;
          done.push(`${title} ${detail}`);
          await agrees(editor, name, { afterRunAll: title.endsWith("run all") });
        } catch (error) {
          const text = fs.readFileSync(path.join(editor.folder, name), "utf8");
          throw new Error(
            `At "${title}": ${error.message}\nThe edits were:\n${done.join("\n")}\nThe notebook is:\n${text}`,
          );
        }
      }
    });
  }
});
