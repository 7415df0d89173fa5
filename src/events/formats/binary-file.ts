import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { LIMITS } from "../../runtime/limits.ts";
import { Damage, Unsupported } from "./damage.ts";

/** Refuses a block that a file says is this large, before any memory is set aside for it. */
export function requireBlockSize(bytes: number): void {
  if (!(bytes >= 0)) throw new Damage(`a block has a size of ${bytes} bytes`);
  if (bytes <= LIMITS.decompressedBytes) return;
  const sizes = `a block of ${bytes} bytes is past the limit of ${LIMITS.decompressedBytes}`;
  throw new Unsupported(`${sizes}. Write the file in smaller blocks.`);
}

/** A binary file, read in ranges that must lie within it. */
export class BinaryFile {
  readonly path: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor(path: string) {
    this.path = path;
    this.#descriptor = openSync(path, "r");
    this.size = fstatSync(this.#descriptor).size;
  }

  /** The bytes, in memory of their own. */
  read(start: number, length: number): Buffer {
    if (!(start >= 0 && length >= 0 && start + length <= this.size)) {
      throw new Damage(`bytes ${start} to ${start + length} are needed, and the file has ${this.size}`);
    }
    requireBlockSize(length);
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let done = 0; done < length; ) {
      const count = readSync(this.#descriptor, bytes, done, length - done, start + done);
      if (count === 0) throw new Damage("the file shrank while it was being read");
      done += count;
    }
    return bytes;
  }

  /** For a header whose length is known only once it is parsed. */
  readUpTo(start: number, length: number): Buffer {
    return this.read(start, Math.max(0, Math.min(length, this.size - start)));
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

/** Hands an open file to `use`, and closes it only if that fails. */
export async function withBinaryFile<Result>(
  path: string,
  use: (source: BinaryFile) => Promise<Result>,
): Promise<Result> {
  const source = new BinaryFile(path);
  try {
    return await use(source);
  } catch (error) {
    source.close();
    throw error;
  }
}
