// The process that the extension forks. Whatever reads data or computes happens here, never on the editor's thread.
import type { RunEvent } from "../../notebook/types.ts";
import { messageOf } from "../../runtime/errors.ts";
import { METHODS } from "./methods.ts";

export interface RunnerCall {
  id: number;
  method: string;
  argument: unknown;
}

/** A call gets any number of events, and then a reply or an error. */
export type Answer = { id: number } & ({ event: RunEvent } | { reply: unknown } | { error: string });

type Method = (argument: unknown, onEvent: (event: RunEvent) => void) => unknown;

const send = (answer: Answer): void => void process.send?.(answer);

process.on("message", async ({ id, method, argument }: RunnerCall) => {
  try {
    const reply = await (METHODS as Record<string, Method>)[method](argument, (event) => send({ id, event }));
    send({ id, reply });
  } catch (error) {
    send({ id, error: messageOf(error) });
  }
});

process.on("disconnect", () => process.exit());
