import type { Ready } from "../src/extension/messages.ts";
import { adoptStyles } from "./dom.ts";

/** Sets up a panel's page and its line to the extension. It gives the function that sends. */
export function connectPage<Incoming, Outgoing>(receive: (message: Incoming) => void): (message: Outgoing) => void {
  const host = acquireVsCodeApi();
  adoptStyles();
  window.addEventListener("message", (event: MessageEvent<Incoming>) => receive(event.data));
  host.postMessage({ type: "ready" } satisfies Ready);
  return (message) => host.postMessage(message);
}
