import { statSync } from "node:fs";
import type { Batch } from "../columns.ts";
import { byteChunks, isGzipped } from "./chunks.ts";
import { damagedFile } from "./damage.ts";
import { ScanError } from "./number-scanner.ts";

const PART_BYTES = 8 * 2 ** 20;
/** The last part is at least this long, so that its last chunk shows how the file ends. */
const LEAST_PART_BYTES = 2 ** 16;
export const LONGEST_RECORD_BYTES = 64 * 2 ** 20;

/**
 * Where a record starts, soon after `from`, or -1 if more bytes are needed to tell. Any other answer depends neither
 * on the bytes before `from` nor on how many follow.
 */
export type FindRecord = (bytes: Buffer, from: number) => number;

/** Whole records. */
export interface RecordChunk {
  bytes: Buffer;
  /** The place of the first byte in the file's unpacked contents. */
  offset: number;
  endsFile: boolean;
}

/** A text file, divided into parts at the starts of events. */
export class TextRecords {
  readonly parts: number;
  readonly #path: string;
  readonly #start: number;
  readonly #find: FindRecord;

  /** `start` is where the file's header ends. */
  constructor(path: string, start: number, find: FindRecord) {
    this.#path = path;
    this.#start = start;
    this.#find = find;
    const divided = isGzipped(path) ? 0 : statSync(path).size - start - LEAST_PART_BYTES;
    this.parts = Math.max(1, Math.ceil(divided / PART_BYTES));
  }

  async *read(part: number, parse: (chunk: RecordChunk) => Batch | Promise<Batch>): AsyncGenerator<Batch> {
    for await (const chunk of this.#chunks(part)) {
      const batch = await scanning(this.#path, chunk.offset, () => parse(chunk));
      if (batch.rows > 0) yield batch;
    }
  }

  /** A part holds the records that start within its share of the bytes. */
  async *#chunks(part: number): AsyncGenerator<RecordChunk> {
    let offset = this.#start + part * PART_BYTES;
    const end = part === this.parts - 1 ? Number.POSITIVE_INFINITY : offset + PART_BYTES;
    let pending: Buffer = Buffer.alloc(0);
    let aligned = part === 0;
    const take = (length: number): RecordChunk => {
      const taken = { bytes: pending.subarray(0, length), offset, endsFile: false };
      pending = pending.subarray(length);
      offset += length;
      return taken;
    };
    for await (const chunk of byteChunks(this.#path, offset)) {
      if (pending.length > LONGEST_RECORD_BYTES) {
        throw damagedFile(this.#path, `byte ${offset}`, "no event starts in the 64 MB that follow");
      }
      pending = Buffer.concat([pending, chunk]);
      if (!aligned) {
        const first = this.#find(pending, 0);
        if (first < 0) continue;
        take(first);
        aligned = true;
      }
      const reachesEnd = end - offset < pending.length;
      const stop = reachesEnd ? this.#find(pending, Math.max(0, end - offset)) : -1;
      if (stop >= 0) return yield take(stop);
      if (!reachesEnd) yield take(this.#lateRecord(pending));
    }
    if (aligned) yield { bytes: pending, offset, endsFile: true };
  }

  /** The start of a record near the end of the bytes, or 0. */
  #lateRecord(bytes: Buffer): number {
    for (let tail = 4096; ; tail *= 4) {
      const found = this.#find(bytes, Math.max(1, bytes.length - tail));
      if (found >= 0 || tail >= bytes.length) return Math.max(0, found);
    }
  }
}

/** Scans text that starts at `offset`, and reports a fault by its line. Lines are counted only then. */
export async function scanning<Result>(
  path: string,
  offset: number,
  scan: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await scan();
  } catch (error) {
    if (!(error instanceof ScanError)) throw error;
    throw damagedFile(path, `line ${await lineAt(path, offset + error.at)}`, error.message);
  }
}

export async function lineAt(path: string, offset: number): Promise<number> {
  let line = 1;
  let left = offset;
  for await (const chunk of byteChunks(path)) {
    for (let at = chunk.indexOf(10); at >= 0 && at < left; at = chunk.indexOf(10, at + 1)) line++;
    left -= chunk.length;
    if (left <= 0) break;
  }
  return line;
}
