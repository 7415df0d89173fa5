const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");

/** Runs the suite that the workspace's suite.json names, and writes the verdict where that file says. */
exports.activate = () => {
  const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const { suite, verdict } = JSON.parse(fs.readFileSync(path.join(folder, "suite.json"), "utf8"));
  require(suite)
    .runSuite(vscode)
    .catch((error) => ({ passed: false, lines: [error.stack] }))
    .then((result) => {
      fs.writeFileSync(`${verdict}.part`, JSON.stringify(result));
      fs.renameSync(`${verdict}.part`, verdict);
    });
};
