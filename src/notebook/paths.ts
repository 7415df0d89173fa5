// The paths that a notebook's text names, whether or not its cards can run.
import fs from "node:fs";
import path from "node:path";
import { isMap, isScalar, isSeq, type Scalar } from "yaml";
import { kindNamed } from "../cards/kinds.ts";
import { InputError, type KeyPath } from "../runtime/errors.ts";
import { DataFiles } from "./data-files.ts";
import { outlineOf } from "./outline.ts";
import { parameterLookUp, substitute, wholeParameter } from "./parameters.ts";
import { fieldsAt } from "./schema.ts";
import { Store } from "./store.ts";
import { parseCell } from "./syntax.ts";
import type { NotebookSource, Span } from "./types.ts";

interface WrittenPath {
  span: Span;
  written: string;
  /** With the parameters' values filled in. */
  pattern: string;
}

function* textsIn(node: unknown, keys: KeyPath = []): Generator<[Scalar<string>, KeyPath]> {
  if (isScalar(node) && typeof node.value === "string") yield [node as Scalar<string>, keys];
  if (isSeq(node)) for (const [index, item] of node.items.entries()) yield* textsIn(item, [...keys, index]);
  if (isMap(node)) for (const { key, value } of node.items) yield* textsIn(value, [...keys, String(key)]);
}

/** By kind of card, the keys under which parameters get values. */
const SETS_PARAMETERS: Partial<Record<string, string[]>> = {
  parameters: ["parameters"],
  scan: ["over", "points"],
  classifier: ["across"],
};

function pathsIn(source: NotebookSource): WrittenPath[] {
  const lookUp = parameterLookUp({ ...outlineOf(source).parameters, ...source.overrides });
  const texts = source.cells.flatMap(parseCell).flatMap((card) =>
    [...textsIn(card.document.contents)].map(([{ value: written, range }, keys]) => {
      const span = { cell: card.cell, start: range?.[0] ?? 0, end: range?.[1] ?? 0 };
      return { card, keys, span, written, pattern: substitute(written, lookUp).value };
    }),
  );
  const paths = texts.filter(({ card, keys }) => {
    const kind = kindNamed(card.kind);
    return kind && fieldsAt(kind, keys).some(({ role }) => role === "file");
  });
  const valuesOf = (parameter: string | undefined): typeof texts =>
    texts.filter(
      ({ card, keys: [first, ...rest] }) =>
        SETS_PARAMETERS[String(card.kind)]?.includes(String(first)) &&
        parameter !== undefined &&
        rest.find((key) => typeof key === "string") === parameter,
    );
  const isListed = ({ card, keys }: (typeof texts)[number]): boolean =>
    keys.length === (card.kind === "parameters" ? 3 : 4);
  // A folder can go before `$file` if each of its values is one relative path. Otherwise the values are the paths.
  const found = new Set(paths);
  const passedOn = new Set<(typeof texts)[number]>();
  for (const text of found) {
    const values = valuesOf(wholeParameter(text.written));
    const takesFolder = (value: typeof text): boolean =>
      !isListed(value) && typeof value.pattern === "string" && !path.isAbsolute(value.pattern);
    if (values.every(takesFolder)) continue;
    passedOn.add(text);
    for (const value of values) found.add(value);
  }
  return [...found].flatMap((text) => {
    const { span, written, pattern } = text;
    return typeof pattern === "string" && !passedOn.has(text) ? [{ span, written, pattern }] : [];
  });
}

function matcherIn(folder: string, source: NotebookSource): (pattern: string) => Promise<string[]> {
  const files = new DataFiles(folder, new Store(source.path));
  return (pattern) => files.paths(pattern).catch(() => []);
}

/** Refuses to write over the notebook, a file that it names, or one of the files that its cards are known to `read`. */
export async function requireNoInput(
  source: NotebookSource,
  read: readonly string[],
  targets: readonly string[],
): Promise<void> {
  const real = (file: string): string[] => (fs.existsSync(file) ? [fs.realpathSync.native(file)] : []);
  if (targets.flatMap(real).length === 0) return;
  const matches = matcherIn(path.dirname(source.path), source);
  const named = await Promise.all(pathsIn(source).map(({ pattern }) => matches(pattern)));
  const inputs = new Set([source.path, ...read, ...named.flat()].flatMap(real));
  const target = targets.find((file) => real(file).some((each) => inputs.has(each)));
  if (target)
    throw new InputError(`The notebook reads ${target}, and the export would replace it. Choose another name.`);
}

/** The edits that lead a notebook which has left `oldFolder` back to the files that its paths match from there. */
export async function pathEdits(source: NotebookSource, oldFolder: string): Promise<{ span: Span; text: string }[]> {
  const folder = path.dirname(source.path);
  const [before, now] = [oldFolder, folder].map((each) => matcherIn(each, source));
  const edits: { span: Span; text: string }[] = [];
  for (const { span, written, pattern } of pathsIn(source)) {
    const meant = await before(pattern);
    if (meant.length === 0 || String(meant) === String(await now(pattern))) continue;
    // In a card, a folder's dollar sign is written twice.
    const full = path.resolve(oldFolder.replaceAll("$", "$$$$"), written.replaceAll("\\", "/"));
    const mended = path.relative(folder.replaceAll("$", "$$$$"), full).replaceAll(path.sep, "/");
    edits.push({ span, text: /^[\p{L}\d_.][\p{L}\d_./*$-]*$/u.test(mended) ? mended : JSON.stringify(mended) });
  }
  return edits;
}
