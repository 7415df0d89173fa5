import { visit } from "yaml";
import { CARD_KINDS } from "../../cards/kinds.ts";
import { isParameterName } from "../../notebook/parameters.ts";
import { referencesIn } from "../../notebook/schema.ts";
import { type CardSyntax, parseCell, spanOf } from "../../notebook/syntax.ts";
import type { NotebookSource, Span } from "../../notebook/types.ts";
import { InputError } from "../../runtime/errors.ts";
import { pathTo, takesParameter } from "./cursor.ts";
import { contains, type Position, type SourceEdit } from "./position.ts";

/** One place where the name of a card or of a parameter is written. */
export interface Mention {
  of: "card" | "parameter";
  name: string;
  span: Span;
  defines: boolean;
}

function cardMentions(card: CardSyntax): Mention[] {
  const kind = CARD_KINDS.find((candidate) => candidate.kind === card.kind);
  if (!kind || card.name === undefined) return [];
  const references = referencesIn(kind, card.value).filter(({ name }) => !name.includes("$"));
  return [
    { of: "card", name: card.name, span: spanOf(card, []), defines: true },
    ...references.map(
      ({ name, path, part }): Mention => ({ of: "card", name, span: spanOf(card, path, part), defines: false }),
    ),
  ];
}

function parameterMentions(card: CardSyntax, text: string): Mention[] {
  const mentions: Mention[] = [];
  const note = (name: string, start: number, end: number, defines = false): void => {
    mentions.push({ of: "parameter", name, span: { cell: card.cell, start, end }, defines });
  };
  visit(card.document, {
    Scalar(place, node, ancestors) {
      const [start, end] = node.range ?? [0, 0];
      const path = pathTo(node, ancestors);
      const isBare =
        place === "key"
          ? takesParameter(card.kind, "key", path.slice(0, -1))
          : takesParameter(card.kind, "value", path);
      if (isBare) note(String(node.value), start, end, card.kind === "parameters");
      for (const match of text.slice(start, end).matchAll(/\$\$|\$\{?([A-Za-z_]\w*)/g)) {
        const nameEnd = start + match.index + match[0].length;
        if (match[1]) note(match[1], nameEnd - match[1].length, nameEnd);
      }
    },
  });
  return mentions;
}

export const mentionsIn = ({ cells }: NotebookSource): Mention[] =>
  cells.flatMap(parseCell).flatMap((card) => [...cardMentions(card), ...parameterMentions(card, cells[card.cell])]);

/** Every mention of the name at a position, the one at that position first. */
export function mentionsAt(position: Position): Mention[] {
  const all = mentionsIn(position.source);
  const here = all.find(({ span }) => contains(span, position));
  return here
    ? [here, ...all.filter((other) => other !== here && other.of === here.of && other.name === here.name)]
    : [];
}

export function rename(position: Position, newName: string): SourceEdit[] {
  const mentions = mentionsAt(position);
  if (mentions.length === 0) throw new InputError("Only the name of a card or a parameter can be renamed.");
  const [{ of, name }] = mentions;
  // YAML would read these words as values of other types.
  if (!isParameterName(newName) || /^(true|false|null)$/i.test(newName)) {
    throw new InputError(`"${newName}" cannot be a name. Use a word of letters, digits and _.`);
  }
  if (of === "parameter" && [name, newName].includes("luminosity")) {
    throw new InputError('The parameter "luminosity" has a meaning of its own, and keeps its name.');
  }
  if (
    newName !== name &&
    mentionsIn(position.source).some((other) => other.of === of && other.defines && other.name === newName)
  ) {
    throw new InputError(`Another ${of} is named "${newName}". Choose a different name.`);
  }
  return mentions.map(({ span }) => ({ span, text: newName }));
}
