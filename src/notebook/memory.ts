import { isMainThread } from "node:worker_threads";
import { ALLOWANCE } from "../runtime/address-space.ts";

const MOST_ENTRIES = 5000;

function bytesIn(value: unknown, seen = new Set<unknown>()): number {
  if (typeof value !== "object" || value === null) return 8;
  const whole = ArrayBuffer.isView(value) ? value.buffer : value;
  if (seen.has(whole)) return 0;
  seen.add(whole);
  if (ArrayBuffer.isView(value)) return value.buffer.byteLength;
  const parts = value instanceof Map ? [...value.values()] : Object.values(value);
  return parts.reduce((sum: number, part) => sum + bytesIn(part, seen), 0);
}

/** Values by content key. When they outgrow the room, those used longest ago go. */
export class Memory {
  readonly #entries = new Map<string, { value: Promise<unknown>; bytes: number }>();
  readonly #room: number;
  #bytes = 0;

  constructor(room: number) {
    this.#room = room;
  }

  get<Value>(key: string, compute: () => Promise<Value>): Promise<Value> {
    const known = this.#entries.get(key);
    const entry = known ?? { value: compute(), bytes: 0 };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (!known) {
      entry.value.then(
        (value) => {
          if (this.#entries.get(key) !== entry) return;
          entry.bytes = bytesIn(value);
          this.#bytes += entry.bytes;
          this.#makeRoom(key);
        },
        () => this.#entries.delete(key),
      );
    }
    return entry.value as Promise<Value>;
  }

  #makeRoom(spared: string): void {
    for (const [key, { bytes }] of this.#entries) {
      if (this.#bytes <= this.#room && this.#entries.size <= MOST_ENTRIES) return;
      if (key === spared) continue;
      this.#entries.delete(key);
      this.#bytes -= bytes;
    }
  }
}

/** The workers, which each keep what their points of a scan need, have as much between them as the main thread. */
const room = ALLOWANCE.memoryBytes / 4 / (isMainThread ? 1 : Math.max(1, ALLOWANCE.threads - 1));

/** This thread's cache. Keys name contents, so all notebooks can share it. */
export const memory = new Memory(Math.min(room, 4e9));
