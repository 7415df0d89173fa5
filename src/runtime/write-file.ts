import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { InputError, messageOf } from "./errors.ts";

/** Has `write` fill a draft beside `file`, and then renames it, so that a failure leaves an earlier file whole. */
export async function writeWhole(file: string, write: (draft: string) => void | Promise<void>): Promise<void> {
  const draft = path.join(path.dirname(file), `.${randomUUID()}-${path.basename(file)}`);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    await write(draft);
    fs.renameSync(draft, file);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new InputError(`${file} cannot be written (${messageOf(error).split(",")[0]}). Choose another place.`);
  }
}
