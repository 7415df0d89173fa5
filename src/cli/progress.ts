import type { RunListener } from "../notebook/runner.ts";
import { print } from "./command.ts";

/** A log file gets a line this often, where a terminal has one line redrawn. */
const LOG_EVERY_MS = 5000;

/** Shows a run's progress on standard error. */
export function progressPrinter(): RunListener {
  const stream = process.stderr;
  let lastLogged = performance.now();
  const show = (text: string): void => {
    stream.write(`\r\x1b[K${text.replace(/\p{Cc}/gu, "").slice(0, (stream.columns || 80) - 1)}`);
  };
  return (event) => {
    if (event.type === "progress") {
      const { stage, fraction } = event.progress;
      const text = `${event.name}: ${stage}${fraction === undefined ? "" : `, ${Math.floor(100 * fraction)}%`}`;
      if (stream.isTTY) show(text);
      else if (performance.now() - lastLogged > LOG_EVERY_MS) {
        print(text, stream);
        lastLogged = performance.now();
      }
      return;
    }
    if (stream.isTTY) show(event.type === "started" ? `${event.name}…` : "");
    else if (event.type === "finished" && !event.reused) {
      print(`${event.name}: done in ${event.outcome.provenance.seconds.toFixed(2)} s`, stream);
    }
  };
}
