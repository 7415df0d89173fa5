import { asInputError } from "../notebook/planned.ts";
import { runWithNodeFlags } from "../runtime/relaunch.ts";
import { print } from "./command.ts";
import { main } from "./main.ts";

// A reader that stops early, as `head` does, is no fault.
process.stdout.on("error", () => process.exit());

runWithNodeFlags(async () => {
  process.exitCode = await main(process.argv.slice(2));
}).catch((error) => {
  print(asInputError(error).message, process.stderr);
  process.exitCode = 1;
});
