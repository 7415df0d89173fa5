const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { ANALYSIS, CLASSIFIER, ENDLESS, SAMPLES, eventsCsv, notebookOf } = require("../fixtures.cjs");
const { until } = require("../../support/until.cjs");

module.exports = (vscode, { describe, it, afterEach }) =>
  describe("a notebook", () => {
    const { closeAll, executeCommand, open, outputs, reaches, replace, runCell, show, squiggles, write } =
      require("./helpers.cjs")(vscode);
    afterEach(closeAll);

    async function finished() {
      const notebook = await open(ANALYSIS);
      await runCell(notebook, 3);
      return { notebook, limit: await reaches(notebook, "mu", "fresh") };
    }

    it("keeps every byte that was not edited", async () => {
      const text =
        "\uFEFF---\r\nseed: 3\r\n---\r\n\r\n\r\nA  \r\n~~~~ mll\r\nparameters: {a: 1}\r\n~~~~\r\n```yaml\r\nx: 1\r\n```";
      const notebook = await open(text);
      await replace(notebook.cellAt(2), "a: 1", "a: 2");
      await until("the edit", () => notebook.isDirty);
      await notebook.save();
      assert.equal(fs.readFileSync(notebook.uri.fsPath, "utf8"), text.replace("a: 1", "a: 2"));
    });

    it("is refused if it is damaged, and not opened as empty", async () => {
      const uri = write("```mll\nsample: a\n");
      await assert.rejects(async () => vscode.workspace.openNotebookDocument(uri), /never closed/);
    });

    it("runs what a cell depends on, with a text fallback, and stays clean", async () => {
      const { notebook, limit } = await finished();
      assert.deepEqual(
        outputs(notebook).map(({ name }) => name),
        ["sig", "bkg", "bdt", "search", "mu"],
      );
      assert.match(limit.text, /^limit mu: .*μ < [\d.]+ expected \(95% CLs\)/);
      await until("the tick", () => notebook.cellAt(3).executionSummary?.success);
      assert.equal(notebook.isDirty, false);
    });

    it("marks what an edit makes stale, and takes the result back without a run", async () => {
      const { notebook, limit } = await finished();
      await replace(notebook.cellAt(1), "yield: 100", "yield: 200");
      assert.match((await reaches(notebook, "mu", "stale")).note, /"search" changed/);
      await reaches(notebook, "bdt", "fresh");
      await replace(notebook.cellAt(1), "yield: 200", "yield: 100");
      assert.deepEqual((await reaches(notebook, "mu", "fresh")).result, limit.result);
    });

    it("marks what a changed data file makes stale, and runs what is stale", async () => {
      const { notebook, limit } = await finished();
      fs.writeFileSync(path.join(path.dirname(notebook.uri.fsPath), "signal.csv"), eventsCsv(2, 1));
      assert.match((await reaches(notebook, "sig", "stale")).note, /signal\.csv changed/);
      await executeCommand("mll.runStale");
      const [before, after] = [limit, await reaches(notebook, "mu", "fresh")].map(
        (view) => view.result.report.quantities[0].value,
      );
      assert.ok(after < before, "a signal that is easier to tell apart has a lower limit");
    });

    it("keeps its results when it is renamed", async () => {
      const { notebook, limit } = await finished();
      const [edit, target] = [new vscode.WorkspaceEdit(), vscode.Uri.joinPath(notebook.uri, "../renamed.mll")];
      await closeAll();
      edit.renameFile(notebook.uri, target);
      await vscode.workspace.applyEdit(edit);
      assert.deepEqual((await reaches(await show(target), "mu", "fresh")).result, limit.result);
    });

    it("shows a fault that only running reveals as a squiggle and a failed cell", async () => {
      const notebook = await open(notebookOf("sample: a\nfile: nan.csv\nweight: w"), {
        "nan.csv": "x,w\n1,1\n2,nan\n",
      });
      await runCell(notebook, 1);
      assert.match((await reaches(notebook, "a", "failed")).note, /weight/);
      assert.equal((await squiggles(notebook.cellAt(1), 1))[0].range.start.line, 2);
      await until("the cross", () => notebook.cellAt(1).executionSummary?.success === false);
    });

    it("answers while it computes, stops, and keeps what had finished", async () => {
      const notebook = await open(ENDLESS);
      const run = runCell(notebook, 1);
      await reaches(notebook, "slow", "running");
      await replace(notebook.cellAt(1), "trees: 100000", "treess: 100000");
      await squiggles(notebook.cellAt(1), 1);
      await executeCommand("mll.stop");
      await run;
      await until("only the samples", () => String(outputs(notebook).map(({ state }) => state)) === "fresh,fresh");
    });

    it("gets the cards that a limit needs from the palette", async () => {
      const notebook = await open(notebookOf(SAMPLES, CLASSIFIER));
      await executeCommand("mll.computeLimit");
      assert.match(notebook.cellAt(3).document.getText(), /^likelihood: \w+\nclassifier: bdt/);
      await until("a limit", () => outputs(notebook).some(({ kind, state }) => kind === "limit" && state === "fresh"));
    });

    it("runs as it is when it is new", async () => {
      await executeCommand("mll.newNotebook");
      await executeCommand("mll.runStale");
      await reaches(vscode.window.activeNotebookEditor.notebook, "upper_limit", "fresh");
    });

    it("has every command of the manifest", async () => {
      const known = await vscode.commands.getCommands();
      const { commands } = vscode.extensions.getExtension("mll.mll").packageJSON.contributes;
      assert.deepEqual(
        commands.filter(({ command }) => !known.includes(command)),
        [],
      );
    });
  });
