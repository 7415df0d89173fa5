const assert = require("node:assert/strict");
const { ANALYSIS } = require("../fixtures.cjs");

module.exports = (vscode, { describe, it, afterEach }) =>
  describe("a cell", () => {
    const { closeAll, executeCommand, open, positionOf, replace, squiggles } = require("./helpers.cjs")(vscode);
    const ask = (provider, cell, text, ...more) =>
      executeCommand(`vscode.execute${provider}Provider`, cell.document.uri, positionOf(cell, text), ...more);
    afterEach(closeAll);

    it("completes the columns of the user's files, and explains a key", async () => {
      const cell = (await open(ANALYSIS)).cellAt(2);
      const { items } = await ask("CompletionItem", cell, "eta]");
      assert.deepEqual(
        items.slice(0, 4).map(({ label }) => label.label),
        ["event", "pt", "eta", "label"],
      );
      const [hover] = await ask("Hover", cell, "features");
      assert.match(hover.contents[0].value, /expressions/);
    });

    it("has all its problems as squiggles, with quick fixes", async () => {
      const cell = (await open(ANALYSIS)).cellAt(2);
      await replace(cell, "[pt, eta]", "[pt1, etaa]");
      const problems = await squiggles(cell, 2);
      assert.deepEqual(
        problems.map(({ range }) => cell.document.getText(range)),
        ["pt1", "etaa"],
      );
      const fixes = await executeCommand("vscode.executeCodeActionProvider", cell.document.uri, problems[1].range);
      await vscode.workspace.applyEdit(fixes.find(({ title }) => title === 'Change to "eta"').edit);
      await squiggles(cell, 1);
      assert.match(cell.document.getText(), /\[pt1, eta\]/);
    });

    it("goes to a card in another cell, and renames it everywhere", async () => {
      const notebook = await open(ANALYSIS);
      const [definition] = await ask("Definition", notebook.cellAt(3), "bdt");
      assert.equal(definition.uri.toString(), notebook.cellAt(2).document.uri.toString());
      await vscode.workspace.applyEdit(await ask("DocumentRename", notebook.cellAt(3), "bdt", "forest"));
      for (const index of [2, 3]) assert.match(notebook.cellAt(index).document.getText(), /classifier: forest\n/);
    });
  });
