import path from "node:path";
import { root } from "./notebook.ts";
import { start } from "./start.js";

export const cli = path.join(root, "dist/node/cli.js");
export const notebookOf = (cards) => `\`\`\`mll\n${cards.trim()}\n\`\`\`\n`;

/** Runs the built command line in a folder. */
export const mll = (cwd, args, env = {}) => start(process.execPath, [cli, ...args], { cwd, env }).done;
