// Lets a browser test call VS Code's API, through the driver extension in each window's extension host.
import net from "node:net";
import readline from "node:readline";
import { until } from "../support/until.cjs";

/** The driver of each window connects to this socket, names its folder, and answers a line of JSON for each call. */
export function listenForHosts(socketPath) {
  const hosts = new Map();
  const waiting = new Map();
  let callsMade = 0;
  const server = net.createServer((socket) => {
    readline
      .createInterface({ input: socket })
      .on("error", () => socket.destroy())
      .on("line", (line) => {
        const { folder, id, value, error } = JSON.parse(line);
        if (folder) hosts.set(folder, socket);
        else if (error) waiting.get(id).reject(new Error(error));
        else waiting.get(id).resolve(value);
      });
  });
  server.listen(socketPath).unref();
  return {
    env: { MLL_DRIVER_SOCKET: socketPath },
    /** A window that reloads gets a new extension host. */
    forget: (folder) => hosts.delete(folder),
    async call(folder, action, given) {
      const socket = await until("the driver extension", () => hosts.get(folder));
      const id = callsMade++;
      socket.write(`${JSON.stringify({ id, action: String(action), given })}\n`);
      return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
    },
    close: () => server.close(),
  };
}
