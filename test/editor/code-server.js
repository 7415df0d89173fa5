import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { until } from "../support/until.cjs";

export const VSIX = path.resolve(import.meta.dirname, "../../mll.vsix");

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "files.autoSave": "off",
  "git.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
};

export const findOnPath = (...names) =>
  names
    .flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));

/** The command that starts code-server, from the prefix in MLL_CODE_SERVER or else from PATH, if there is one. */
export function findCodeServer() {
  const onPath = findOnPath("code-server");
  const prefix = process.env.MLL_CODE_SERVER || (onPath && path.resolve(fs.realpathSync(onPath), "../.."));
  if (!prefix) return undefined;
  // The wrapper of conda-forge's build picks whichever Node is on PATH, and it needs its own.
  const entry = path.join(prefix, "share/code-server/out/node/entry.js");
  return fs.existsSync(entry) ? [path.join(prefix, "bin/node"), entry] : [path.join(prefix, "bin/code-server")];
}

/** Starts code-server on loopback with these extensions installed, keeping all its state in `home`. */
export async function startCodeServer([program, ...entry], home, extensions, variables = {}) {
  const [data, config] = [path.join(home, "data"), path.join(home, "config.yaml")];
  const settingsFile = path.join(data, "User/settings.json");
  fs.mkdirSync(path.dirname(settingsFile), { recursive: true });
  fs.writeFileSync(settingsFile, JSON.stringify(SETTINGS));
  fs.writeFileSync(config, "bind-addr: 127.0.0.1:0\nauth: none\n");
  const common = [...entry, "--config", config, "--user-data-dir", data, "--extensions-dir", path.join(home, "ext")];
  const env = {
    ...process.env,
    ...variables,
    EXTENSIONS_GALLERY: "{}",
    XDG_DATA_HOME: home,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  execFileSync(program, [...common, ...extensions.flatMap((vsix) => ["--install-extension", vsix])], { env });

  const disabled = ["telemetry", "update-check", "proxy", "workspace-trust"];
  const server = spawn(program, [...common, ...disabled.map((name) => `--disable-${name}`)], { env, detached: true });
  const log = [];
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => log.push(text));
  const exited = once(server, "exit");
  // The whole group, which holds the extension hosts and their runners.
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  const quit = () => process.exit(1);
  process.once("exit", kill).once("SIGINT", quit).once("SIGTERM", quit);
  server.once("exit", () => process.off("exit", kill).off("SIGINT", quit).off("SIGTERM", quit));
  const url = await until("code-server to listen", () => log.join("").match(/listening on (http:\S+)/)?.[1]);
  return { url, stop: () => kill() && exited };
}
