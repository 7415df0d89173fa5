import type { RunEvent } from "../../notebook/types.ts";

export interface Call {
  id: number;
  method: string;
  argument: unknown;
}

/** A call gets any number of events, and then a reply or an error. */
export type Answer = { id: number } & ({ event: RunEvent } | { reply: unknown } | { error: string });
