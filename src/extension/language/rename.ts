import { isMap, isScalar } from "yaml";
import { isParameterName } from "../../notebook/parameters.ts";
import type { Session } from "../../notebook/session.ts";
import { applyEdits } from "../../notebook/syntax.ts";
import type { NotebookSource } from "../../notebook/types.ts";
import { InputError, occurrencesOf } from "../../runtime/errors.ts";
import { columnUsesIn } from "./columns.ts";
import { cardsIn } from "./cursor.ts";
import { type Mention, mentionsAt, mentionsIn, parametersFromTables } from "./names.ts";
import { edited, type Position, type SourceEdit } from "./position.ts";

/** YAML would read the first three as values of other types, and an expression the others as its own words. */
const RESERVED = { any: /^(true|false|null)$/i, column: /^(and|or|not|in|pi|inf|nan)$/ };

/** A label's key is text in a figure, which may hold the name. It is copied where something else keeps that name. */
function labelEdits(source: NotebookSource, name: string, newName: string, keepsOld: boolean): SourceEdit[] {
  return cardsIn(source).flatMap(({ kind, cell, text, document }) => {
    const labels = kind === "style" && document.get("labels", true);
    if (!isMap(labels)) return [];
    const renamed = (key: string): string =>
      applyEdits(
        key,
        occurrencesOf(name, key).map((start) => ({ start, end: start + name.length, text: newName })),
      );
    return labels.items.flatMap(({ key, value }): SourceEdit[] => {
      if (!(isScalar(key) && isScalar(value) && key.range && value.range)) return [];
      if (labels.has(renamed(String(key.value)))) return [];
      const [start, end] = key.range;
      const newKey = renamed(text.slice(start, end));
      if (!keepsOld) return [{ span: { cell, start, end }, text: newKey }];
      const separator = labels.flow ? ", " : `\n${text.slice(text.lastIndexOf("\n", start) + 1, start)}`;
      const entry = newKey + text.slice(end, value.range[1]).trimEnd();
      return [{ span: { cell, start, end: start }, text: entry + separator }];
    });
  });
}

/** A style names a card as a key of its `colours`, and at the start of a key of its `figures`. */
function styleKeyEdits(source: NotebookSource, name: string, newName: string): SourceEdit[] {
  return cardsIn(source).flatMap(({ kind, cell, text, document }) => {
    const figures = kind === "style" ? document.get("figures", true) : undefined;
    const looks = [
      ...(kind === "style" ? [document.contents] : []),
      ...(isMap(figures) ? figures.items.map(({ value }) => value) : []),
    ];
    const maps = [figures, ...looks.map((look) => isMap(look) && look.get("colours", true))].filter((map) =>
      isMap(map),
    );
    return maps.flatMap(({ items }) =>
      items.flatMap(({ key }): SourceEdit[] => {
        if (!(isScalar(key) && key.range && String(key.value).split("/")[0] === name)) return [];
        const start = text.indexOf(name, key.range[0]);
        return [{ span: { cell, start, end: start + name.length }, text: newName }];
      }),
    );
  });
}

/**
 * A cell that was copied defines its names a second time, and renaming is then meant to tell the two apart. It keeps
 * to the cell or, if both are in one cell, to the definition. A column may have a definition in each sample.
 */
function mentionsToRename(position: Position): Mention[] {
  const mentions = mentionsAt(position);
  const [here] = mentions;
  const definitionsIn = (some: Mention[]): number => some.filter(({ defines }) => defines).length;
  if (definitionsIn(mentions) < 2 || here.of === "column") return mentions;
  const inCell = mentions.filter(({ span }) => span.cell === position.cell);
  if (definitionsIn(inCell) === 1) return inCell;
  if (here.defines) return [here];
  throw new InputError(`More than one ${here.of} is named "${here.name}". Rename one of them where it is defined.`);
}

async function requireFreeName(
  session: Session,
  source: NotebookSource,
  { of }: Mention,
  newName: string,
): Promise<void> {
  if (!isParameterName(newName) || RESERVED.any.test(newName) || (of === "column" && RESERVED.column.test(newName))) {
    throw new InputError(`"${newName}" cannot be a name. Use another word of letters, digits and _.`);
  }
  const samples = of === "column" ? cardsIn(source).flatMap(({ kind, name }) => (kind === "sample" && name) || []) : [];
  const columns = await Promise.all(samples.map((sample) => session.columns(source, sample)));
  const defined = mentionsIn(source).filter((other) => other.of === of && other.defines);
  if ([...defined, ...columns.flat()].some(({ name }) => name === newName)) {
    throw new InputError(`Another ${of} is named "${newName}". Choose a different name.`);
  }
}

/** Refuses a renaming after which the notebook would mean something else, or no longer run. */
async function requireSameMeaning(
  session: Session,
  [before, after]: NotebookSource[],
  mentions: Mention[],
  newName: string,
): Promise<void> {
  const [{ of, name }] = mentions;
  if (mentionsIn(after).filter((other) => other.of === of && other.name === newName).length < mentions.length) {
    throw new InputError(`"${newName}" has a meaning of its own where "${name}" is used. Choose a different name.`);
  }
  // A table's column finds its parameter in any letter case.
  const isSetByTable = of === "parameter" && name.toLowerCase() !== newName.toLowerCase();
  const table = isSetByTable && (await parametersFromTables(before).catch(() => undefined))?.get(name);
  if (table) throw new InputError(`A column of ${table} sets "${name}". Rename that column "${newName}" first.`);
  const [known, found] = [(await session.status(before)).problems, (await session.status(after)).problems];
  if (found.length <= known.length) return;
  const { message } = found.find((problem) => !known.some((old) => old.message === problem.message)) ?? found[0];
  throw new InputError(`Renaming "${name}" would break the notebook. ${message}`);
}

/** The edits that rename the card, parameter or defined column at a position, in every card and in a style. */
export async function rename(session: Session, position: Position, newName: string): Promise<SourceEdit[]> {
  const { source } = position;
  const mentions = mentionsToRename(position);
  if (mentions.length === 0) return [];
  const [{ of, name }] = mentions;
  if (newName === name) return [];
  if (of === "parameter" && [name, newName].includes("luminosity")) {
    throw new InputError('The parameter "luminosity" has a meaning of its own, and keeps its name.');
  }
  await requireFreeName(session, source, mentions[0], newName);
  const isEveryMention = of === "card" && mentions.length === mentionsAt(position).length;
  const edits = [
    ...mentions.map(({ span }) => ({ span, text: newName })),
    ...(isEveryMention ? styleKeyEdits(source, name, newName) : []),
  ];
  const renamed = edited(source, edits);
  await requireSameMeaning(session, [source, renamed], mentions, newName);
  const keepsOld = [...mentionsIn(renamed), ...columnUsesIn(cardsIn(renamed))].some((other) => other.name === name);
  return [...edits, ...labelEdits(source, name, newName, keepsOld)];
}
