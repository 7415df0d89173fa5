import { createHash } from "node:crypto";
import fs from "node:fs";
import { defineTask } from "../runtime/task.ts";

const PIECE_BYTES = 2 ** 21;

/**
 * One buffer serves the whole file, since fresh memory for each piece would cost more than the hashing. A large file
 * is read in turns, so that the editor's questions are answered meanwhile.
 */
async function hashOf({ path, bytes }: { path: string; bytes: number }): Promise<string> {
  const hash = createHash("sha256");
  if (bytes <= PIECE_BYTES) return hash.update(fs.readFileSync(path)).digest("hex");
  const [buffer, handle] = [Buffer.allocUnsafe(PIECE_BYTES), await fs.promises.open(path)];
  try {
    for (;;) {
      const { bytesRead } = await handle.read(buffer);
      if (bytesRead === 0) return hash.digest("hex");
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

export default defineTask("hash-file", (files: { path: string; bytes: number }[], index) => hashOf(files[index]));
