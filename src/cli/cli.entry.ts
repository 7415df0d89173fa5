import { asInputError } from "../notebook/planned.ts";
import { print } from "./command.ts";
import { main } from "./main.ts";

// A reader that stops early, as `head` does, is no fault.
process.stdout.on("error", () => process.exit());

main(process.argv.slice(2)).then(
  (code) => {
    process.exitCode = code;
  },
  (error) => {
    print(asInputError(error).message, process.stderr);
    process.exitCode = 1;
  },
);
