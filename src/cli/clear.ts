import fs from "node:fs";
import { clearResults, resultsFolder } from "../notebook/store.ts";
import { type Command, parseCommand, print } from "./command.ts";

export const clear: Command = async (args) => {
  const { file } = parseCommand(args, {});
  const folder = resultsFolder(file);
  const existed = fs.existsSync(folder);
  clearResults(file);
  print(existed ? `Deleted ${folder}` : `${file} has no stored results.`);
  return 0;
};
