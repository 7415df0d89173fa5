const net = require("node:net");
const readline = require("node:readline");
const vm = require("node:vm");
const vscode = require("vscode");

/** Runs the functions that the browser tests send, with this extension host's API; see ../extension-host.js. */
exports.activate = () => {
  if (!process.env.MLL_DRIVER_SOCKET) return;
  const socket = net.connect(process.env.MLL_DRIVER_SOCKET);
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  send({ folder: vscode.workspace.workspaceFolders[0].uri.fsPath });
  readline.createInterface({ input: socket }).on("line", async (line) => {
    const { id, action, given } = JSON.parse(line);
    try {
      send({ id, value: await vm.runInThisContext(`(require) => ${action}`)(require)(vscode, ...given) });
    } catch (error) {
      send({ id, error: error.stack ?? String(error) });
    }
  });
};
