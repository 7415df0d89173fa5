import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { DataFile } from "../cards/card.ts";
import { InputError, messageOf, nearest } from "../runtime/errors.ts";
import { keyOf } from "../runtime/hash.ts";
import { entryAt, globFiles } from "./glob.ts";
import type { Store } from "./store.ts";

/** Some file systems keep times in steps of up to two seconds, within which a second change would not show. */
const SETTLING_MS = 2000;
const LARGE_BYTES = 2 ** 22;

export interface StampedFile extends DataFile {
  /** Changes when the file does. */
  stamp: string;
}

function stampOf(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "gone";
}

/**
 * Two files that were written together may agree in size and times, so the inode tells whether a link or a folder now
 * leads to the other one. It is no part of a file's stamp, since some network file systems renumber files in use.
 */
const stampOfAll = (files: string[]): string =>
  keyOf(files.map((file) => [file, stampOf(file), fs.statSync(file).ino]));
const UNMATCHED = "unmatched";

export function requireUnchanged(files: readonly StampedFile[]): void {
  const changed = files.find((file) => stampOf(file.path) !== file.stamp);
  if (changed) throw new InputError(`${changed.shown} changed while it was in use. Run again once it is complete.`);
}

/** One buffer serves the whole file, since fresh memory for each piece would cost more than the hashing. */
async function hashContents(file: string): Promise<string> {
  const [hash, buffer, handle] = [createHash("sha256"), Buffer.allocUnsafe(2 ** 21), await fs.promises.open(file)];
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

function missingFile(pattern: string, absolute: string): InputError {
  const [folder, wrong] = [path.dirname(absolute), path.basename(absolute)];
  const isFolder = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  const right = isFolder && !wrong.includes("*") ? nearest(wrong, fs.readdirSync(folder)) : undefined;
  const complaint = `No file matches "${pattern}".`;
  if (right) return new InputError(`${complaint} Did you mean "${right}"?`, { suggestion: { wrong, right } });
  return new InputError(`${complaint} Check the path, which is relative to the notebook's folder.`);
}

/** The data files of one notebook, as they are when first asked for. */
export class DataFiles {
  /** The path of every file that was matched, for cards with problems too. */
  readonly found = new Set<string>();
  /** For each pattern that was asked for, what `stampOfMatches` gave at that moment. */
  readonly stamps = new Map<string, string>();
  /** Called before a large file is read through for the first time. */
  onLargeFile?: () => void;
  readonly #folder: string;
  readonly #store: Store;
  readonly #matches = new Map<string, Promise<StampedFile[]>>();

  constructor(folder: string, store: Store) {
    this.#folder = folder;
    this.#store = store;
  }

  matching(pattern: string): Promise<StampedFile[]> {
    const files = this.#matches.get(pattern) ?? this.#find(pattern);
    this.#matches.set(pattern, files);
    return files;
  }

  /** Changes when the pattern comes to match other files, or one of its files changes. It reads none of them. */
  stampOfMatches(pattern: string): Promise<string> {
    return this.paths(pattern)
      .then(stampOfAll)
      .catch(() => UNMATCHED);
  }

  async #find(pattern: string): Promise<StampedFile[]> {
    this.stamps.set(pattern, UNMATCHED);
    try {
      const paths = await this.paths(pattern);
      this.stamps.set(pattern, stampOfAll(paths));
      const files: StampedFile[] = [];
      for (const file of paths) files.push(await this.#identify(file));
      return files;
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(`"${pattern}" cannot be read (${messageOf(error)}). Check the path and its permissions.`);
    }
  }

  /** The absolute paths that a pattern matches. It throws if there are none. */
  async paths(pattern: string): Promise<string[]> {
    if (/^([a-z][a-z0-9+.-]+:\/\/|\\\\|\/\/)/i.test(pattern)) {
      throw new InputError(`"${pattern}" is on the network, and MLL reads only local files. Copy or mount it first.`);
    }
    const local = pattern.replaceAll("\\", "/").replace(/^~(?=\/)/, () => os.homedir().replaceAll("\\", "/"));
    const absolute = path.resolve(this.#folder, local);
    const stats = /[*?]/.test(local) && !fs.existsSync(absolute) ? undefined : entryAt(absolute);
    if (stats?.isFile()) return [absolute];
    if (stats) throw new InputError(`"${pattern}" is not a file. For a folder's files, write "${pattern}/*.parquet".`);
    const matches = globFiles(this.#folder, local);
    if (matches.length === 0) throw missingFile(pattern, absolute);
    return matches;
  }

  async #identify(file: string): Promise<StampedFile> {
    this.found.add(file);
    const stamp = stampOf(file);
    const key = keyOf("file", stampOfAll([file]));
    const known = this.#store.read<string>(key)?.value;
    const { ctimeMs, size } = fs.statSync(file);
    const isSettled = Math.abs(Date.now() - ctimeMs) > SETTLING_MS;
    if (!known && size > LARGE_BYTES) this.onLargeFile?.();
    const shown = path.relative(this.#folder, file).replaceAll(path.sep, "/");
    const identified = { path: file, shown, stamp, hash: known ?? (await hashContents(file)) };
    requireUnchanged([identified]);
    if (!known && isSettled) this.#store.write(key, identified.hash);
    return identified;
  }
}
