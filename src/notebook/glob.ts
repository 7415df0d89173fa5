import fs from "node:fs";
import path from "node:path";
import { InputError } from "../runtime/errors.ts";

/**
 * Globs as a shell reads them. The libraries for this pass over a broken link or a folder that cannot be listed, and a
 * sample would then lose events with no sign.
 */

const MOST_ALTERNATIVES = 20_000;
const BRACES = /\{([^{}]*,[^{}]*|(\d+)\.\.(\d+))\}/;

/** The patterns that `{a,b}` and `{01..12}` stand for. */
function alternativesOf(pattern: string): string[] {
  const patterns = [pattern];
  for (let at = 0; at < patterns.length; ) {
    const [braces, list, from, to] = BRACES.exec(patterns[at]) ?? [];
    if (!braces) {
      at++;
      continue;
    }
    const length = from ? Math.abs(Number(to) - Number(from)) + 1 : 0;
    if (patterns.length + length > MOST_ALTERNATIVES)
      throw new InputError(`"${pattern}" stands for over ${MOST_ALTERNATIVES} paths. Use * in place of the braces.`);
    const number = (_: unknown, step: number): string =>
      String(Math.min(Number(from), Number(to)) + step).padStart(from.startsWith("0") ? from.length : 0, "0");
    const choices = from ? Array.from({ length }, number) : list.split(",");
    patterns.splice(at, 1, ...choices.map((choice) => patterns[at].replace(BRACES, () => choice)));
  }
  return patterns;
}

function matcherOf(part: string): RegExp {
  const source = part.replace(/\*+|\[[!^]?([^\]]+)\]|\W/g, (token, set?: string) => {
    if (set) return `[${/^.[!^]/.test(token) ? "^" : ""}${set}]`;
    return token[0] === "*" ? ".*" : token === "?" ? "." : `\\${token}`;
  });
  return new RegExp(`^${part.startsWith(".") ? "" : "(?!\\.)"}${source}$`, "s");
}

/** What is at a path, behind any link. `mayMatter` says whether a broken link there would lose files. */
export function entryAt(place: string, mayMatter = true): fs.Stats | undefined {
  const stats = fs.statSync(place, { throwIfNoEntry: false });
  if (stats || !mayMatter || !fs.lstatSync(place, { throwIfNoEntry: false })) return stats;
  throw new InputError(`${place} is a link to ${fs.readlinkSync(place)}, which is not there. Mend or delete the link.`);
}

/** `around` holds the real paths of the folders that `**` has entered, so that a loop of links ends. */
function* matchesUnder(folder: string, [part, ...rest]: string[], around: string[] = []): Generator<string> {
  if (part === "**") {
    const real = fs.realpathSync(folder);
    if (around.includes(real)) return;
    yield* matchesUnder(folder, rest.length > 0 ? rest : ["*"]);
    for (const name of fs.readdirSync(folder).filter((entry) => !entry.startsWith("."))) {
      const place = path.join(folder, name);
      if (entryAt(place, !/\.[a-z]/i.test(name))?.isDirectory())
        yield* matchesUnder(place, [part, ...rest], [...around, real]);
    }
    return;
  }
  // A plain name needs no right to list its folder. One such as "run [1]" is plain if it exists.
  const isPlain = !/[*?]/.test(part) && (!part.includes("[") || fs.existsSync(path.join(folder, part)));
  const matcher = isPlain ? undefined : matcherOf(part);
  for (const name of matcher ? fs.readdirSync(folder).filter((entry) => matcher.test(entry)) : [part]) {
    const place = path.join(folder, name);
    const stats = entryAt(place);
    if (rest.length === 0 && stats?.isFile()) yield place;
    if (rest.length > 0 && stats?.isDirectory()) yield* matchesUnder(place, rest);
  }
}

/** The files that a pattern matches, in order. A file that links lead to by several ways is given once. */
export function globFiles(folder: string, pattern: string): string[] {
  const { root } = path.parse(pattern);
  const matches = alternativesOf(pattern.slice(root.length)).flatMap((alternative) => [
    ...matchesUnder(path.resolve(folder, root), alternative.split("/")),
  ]);
  const byRealPath = new Map<string, string>();
  for (const match of matches.sort()) {
    const real = fs.realpathSync.native(match);
    if (!byRealPath.has(real)) byRealPath.set(real, match);
  }
  return [...byRealPath.values()];
}
