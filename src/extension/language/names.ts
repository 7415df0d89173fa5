import { visit } from "yaml";
import { kindNamed } from "../../cards/kinds.ts";
import type { ScanSettings } from "../../cards/scan/schema.ts";
import { referencesIn } from "../../notebook/schema.ts";
import { planCard } from "../../notebook/session.ts";
import { type CardSyntax, spanOf } from "../../notebook/syntax.ts";
import type { NotebookSource, Span } from "../../notebook/types.ts";
import { columnUsesIn } from "./columns.ts";
import { cardsIn, pathTo, takesParameter } from "./cursor.ts";
import { contains, type Position } from "./position.ts";

/** One place where the name of a card, a parameter or a defined column is written. */
export interface Mention {
  of: "card" | "parameter" | "column";
  name: string;
  span: Span;
  defines: boolean;
}

function cardMentions(card: CardSyntax): Mention[] {
  const kind = kindNamed(card.kind);
  if (!kind || card.name === undefined) return [];
  const references = referencesIn(kind, card.value).filter(({ name }) => !name.includes("$"));
  return [
    { of: "card", name: card.name, span: spanOf(card, []), defines: true },
    ...references.map(
      ({ name, path, part }): Mention => ({
        of: "card",
        name,
        span: spanOf(card, path, part),
        defines: part === "key" && path[0] === "processes",
      }),
    ),
  ];
}

function parameterMentions(card: CardSyntax): Mention[] {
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
      for (const match of card.text.slice(start, end).matchAll(/\$\$|\$\{?([A-Za-z_]\w*)/g)) {
        const nameEnd = start + match.index + match[0].length;
        if (match[1]) note(match[1], nameEnd - match[1].length, nameEnd);
      }
    },
  });
  return mentions;
}

export function mentionsIn(source: NotebookSource): Mention[] {
  const cards = cardsIn(source);
  const columns = columnUsesIn(cards).flatMap(({ name, span, role }): Mention[] =>
    role === "stored" ? [] : [{ of: "column", name, span, defines: role === "definition" }],
  );
  return [...cards.flatMap((card) => [...cardMentions(card), ...parameterMentions(card)]), ...columns];
}

/** Every mention of the name at a position, the one at that position first. */
export function mentionsAt(position: Position): Mention[] {
  const all = mentionsIn(position.source);
  const here = all.find(({ span }) => contains(span, position));
  return here
    ? [here, ...all.filter((other) => other !== here && other.of === here.of && other.name === here.name)]
    : [];
}

/**
 * Each parameter that a scan's table file sets, and the path of that table. Its columns are not in the notebook's text,
 * so the scans are planned. It throws an InputError if one of them cannot be.
 */
export async function parametersFromTables(source: NotebookSource): Promise<Map<string, string>> {
  const tables = new Map<string, string>();
  for (const { kind, name, value } of cardsIn(source)) {
    if (kind !== "scan" || name === undefined || typeof value?.points !== "string") continue;
    const { settings, points: planned } = (await planCard(source, name)).card;
    const { points, over = {} } = settings as ScanSettings;
    for (const parameter of planned.flatMap(({ overrides }) => Object.keys(overrides))) {
      if (!Object.hasOwn(over, parameter)) tables.set(parameter, String(points));
    }
  }
  return tables;
}
