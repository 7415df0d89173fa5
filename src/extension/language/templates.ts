import { CARD_KINDS } from "../../cards/kinds.ts";
import { outlineOf } from "../../notebook/outline.ts";
import { referencesIn } from "../../notebook/schema.ts";
import { parseCell, spanOf } from "../../notebook/syntax.ts";
import type { NotebookSource } from "../../notebook/types.ts";

/** A card to start from, fitted to the notebook that it goes into. */
export interface Template {
  kind: string;
  summary: string;
  /** Absent for `parameters`. */
  name?: string;
  text: string;
  /** The same as a snippet, with a tab stop at the name and at each reference. */
  snippet: string;
}

export const PARAMETERS = {
  kind: "parameters",
  summary: "Values that `$name` stands for anywhere in a card. `luminosity` is that of the whole notebook.",
  example: "parameters:\n  luminosity: 3000 /fb",
};

const escapeSnippet = (text: string): string => text.replace(/[$}\\]/g, "\\$&");

function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}_${number}`;
  return name;
}

/** Each kind's example, under a free name, and referring to the notebook's own cards where it has any that fit. */
export function templatesFor(source: NotebookSource): Template[] {
  const cards = [...outlineOf(source).cards.values()];
  const taken = cards.map((card) => card.name);
  const templates = CARD_KINDS.map((kind): Template => {
    const example = kind.example.trimEnd();
    const [syntax] = parseCell(example, 0);
    const name = freeName(syntax.name ?? kind.kind, taken);
    const used: string[] = [];
    const references = referencesIn(kind, syntax.value).map(({ name: written, kinds, path, part }) => {
      const fitting = cards.filter((card) => kinds.includes(card.kind?.kind ?? "") && !used.includes(card.name));
      // A notebook tends to start with its signal, and to end with its joined background and its latest likelihood.
      const guess = path[0] === "signal" ? fitting[0] : fitting.at(-1);
      used.push((fitting.find((card) => card.name === written) ?? guess)?.name ?? written);
      return { ...spanOf(syntax, path, part), value: used[used.length - 1] };
    });
    const stops = [{ ...spanOf(syntax, []), value: name }, ...references];
    const between = [0, ...stops.map(({ end }) => end)].map((from, index) => example.slice(from, stops[index]?.start));
    const text = between.map((piece, index) => piece + (stops[index]?.value ?? "")).join("");
    const tabStop = (index: number): string =>
      stops[index] ? `\${${index + 1}:${escapeSnippet(stops[index].value)}}` : "";
    const snippet = between.map((piece, index) => escapeSnippet(piece) + tabStop(index)).join("");
    return { kind: kind.kind, summary: kind.summary, name, text, snippet };
  });
  const { kind, summary, example } = PARAMETERS;
  return [...templates, { kind, summary, text: example, snippet: example }];
}
