import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { decode, encode } from "../runtime/codec.ts";
import { messageOf } from "../runtime/errors.ts";

const DEFAULT_CAP_MB = 2000;
const RECENT_MS = 60_000;
const ENTRY = /^[0-9a-f]{32}(\.[0-9a-f-]{36})?\.bin$/;

export const resultsFolder = (notebookPath: string): string => `${notebookPath}.results`;

const entriesIn = (folder: string): string[] =>
  fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => ENTRY.test(name)) : [];

/** Makes a notebook's results folder, which keeps itself out of git. */
export function makeResultsFolder(notebookPath: string): string {
  const folder = resultsFolder(notebookPath);
  if (!fs.existsSync(path.join(folder, ".gitignore"))) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, ".gitignore"), "*\n");
  }
  return folder;
}

export function clearResults(notebookPath: string): void {
  fs.rmSync(resultsFolder(notebookPath), { recursive: true, force: true });
}

/** Deletes the stored values, and leaves the files of batch jobs. */
export function clearEntries(notebookPath: string): void {
  const folder = resultsFolder(notebookPath);
  for (const name of entriesIn(folder)) fs.rmSync(path.join(folder, name), { force: true });
}

/** Gives a notebook that was saved under a new name the results of the old one. */
export function copyResults(fromNotebook: string, toNotebook: string): void {
  const from = resultsFolder(fromNotebook);
  for (const name of entriesIn(from)) {
    fs.copyFileSync(
      path.join(from, name),
      path.join(makeResultsFolder(toNotebook), name),
      fs.constants.COPYFILE_FICLONE,
    );
  }
}

/** Takes the results along with a renamed notebook. The files of batch jobs stay, as queued jobs still read them. */
export function moveResults(fromNotebook: string, toNotebook: string): void {
  const from = resultsFolder(fromNotebook);
  if (!fs.existsSync(from)) return;
  const to = makeResultsFolder(toNotebook);
  const [source, target] = [from, to].map((folder) => fs.statSync(folder, { bigint: true }));
  // Where letter case is not told apart, a change of case leaves one folder with both names.
  if (source.dev === target.dev && source.ino === target.ino) return;
  if (source.dev !== target.dev) copyResults(fromNotebook, toNotebook);
  for (const name of entriesIn(from)) {
    if (source.dev === target.dev) fs.renameSync(path.join(from, name), path.join(to, name));
    else fs.rmSync(path.join(from, name));
  }
  if (fs.readdirSync(from).every((name) => name === ".gitignore")) clearResults(fromNotebook);
}

function readShared(file: string, size: number): SharedArrayBuffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const bytes = new Uint8Array(new SharedArrayBuffer(size));
    for (let done = 0, read = 1; done < bytes.length && read > 0; done += read) {
      read = fs.readSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), done);
    }
    return bytes.buffer;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writePieces(file: string, pieces: Uint8Array[]): void {
  const descriptor = fs.openSync(file, "wx");
  try {
    for (const piece of pieces) fs.writeFileSync(descriptor, piece);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Values on disk by content key, a file each. A file appears whole, by renaming, and all writers of one key write the
 * same value, so any number of runs may share a store without locks. It is a cache: what cannot be read is computed
 * again, and what cannot be written is still a right result.
 */
export class Store {
  /** Why the last write failed, if one did. */
  trouble: string | undefined;
  readonly #notebookPath: string;
  readonly #folder: string;
  readonly #capMb: number | undefined;
  #hasGrown = false;

  constructor(notebookPath: string, capMb?: number) {
    this.#capMb = capMb;
    this.#notebookPath = notebookPath;
    this.#folder = resultsFolder(notebookPath);
  }

  read<Value>(key: string): { value: Value } | undefined {
    const file = path.join(this.#folder, `${key}.bin`);
    try {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      if (!stats) return undefined;
      const entry = decode(readShared(file, stats.size));
      // The time of last use orders `trim`. It cannot be set in a read-only folder, where nothing is trimmed either.
      if (Date.now() - stats.mtimeMs > RECENT_MS) fs.utimes(file, new Date(), new Date(), () => {});
      return entry as { value: Value } | undefined;
    } catch {
      return undefined;
    }
  }

  write(key: string, value: unknown): void {
    const pieces = encode(value);
    const draft = path.join(this.#folder, `${key}.${randomUUID()}.bin`);
    try {
      makeResultsFolder(this.#notebookPath);
      writePieces(draft, pieces);
      fs.renameSync(draft, path.join(this.#folder, `${key}.bin`));
      this.#hasGrown = true;
    } catch (error) {
      this.trouble = `Results could not be stored in ${this.#folder} (${messageOf(error).split(",")[0]}).`;
      fs.rm(draft, () => {});
    }
  }

  /** Drops the entries that were used longest ago, until the rest fit in MLL_STORE_MB megabytes. */
  trim(): void {
    if (!this.#hasGrown) return;
    let room = (this.#capMb ?? (Number(process.env.MLL_STORE_MB) || DEFAULT_CAP_MB)) * 1e6;
    const entries = entriesIn(this.#folder).flatMap((name) => {
      const file = path.join(this.#folder, name);
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      return stats ? [{ file, bytes: stats.size, used: stats.mtimeMs }] : [];
    });
    for (const { file, bytes } of entries.sort((a, b) => b.used - a.used)) {
      if (bytes <= room) room -= bytes;
      else fs.rmSync(file, { force: true });
    }
  }
}

/** About 100,000 hashes. */
const USER_CAP_MB = 10;

function userStorePath(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || path.join(os.homedir(), ".cache"), "mll", "file-hashes");
}

/** The hashes of data files, which all of one user's notebooks share. */
export const userStore = (): Store => new Store(userStorePath(), USER_CAP_MB);

export const clearUserStore = (): void => clearResults(userStorePath());
