import { asInputError } from "../notebook/planned.ts";
import { runWithNodeFlags } from "../runtime/relaunch.ts";
import { print } from "./command.ts";
import { main } from "./main.ts";

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader that stops early, as `head` does, is no fault, and the files that were asked for are still written.
  if (error.code === "EPIPE") return;
  print(`The output cannot be written (${error.message}). Send it to another place.`, process.stderr);
  process.exit(1);
});

runWithNodeFlags(async () => {
  process.exitCode = await main(process.argv.slice(2));
}).catch((error) => {
  print(asInputError(error).message, process.stderr);
  process.exitCode = 1;
});
