// Labels as measured pieces of text and of outlines, which draw alike in the editor, SVG, PNG and PDF.
import { type Font, parse } from "opentype.js";
import { labelSegments, SUPERSCRIPT_SIGNS, withoutMacros } from "../../cards/style/tex.ts";
import type { Formula, Typesetter } from "./formula.ts";

export type FaceName = "regular" | "italic" | "bold";

/** Text in the figures' face, an exponent, or signs that the face lacks. */
type RunKind = "plain" | "raised" | "fallback";

/** An exponent's size and height, in em. Unicode's own raised digits are too small to read in print. */
export const RAISED = { size: 0.7, height: 0.38 };

/** Lengths are in em, from the left end of the baseline. */
export type Piece = { x: number; width: number } & ({ text: string; kind: RunKind } | { formula: Formula });

export interface Label {
  pieces: Piece[];
  width: number;
}

export interface Lettering {
  set(label: string): Label;
  /** Of text that is taken as it is, in em. */
  widthOf(text: string): number;
  typeset: Typesetter;
}

/** A guess for what the face lacks: brackets are narrow, and the scripts of East Asia are square. */
const fallbackWidth = (character: string): number =>
  /[\p{Ps}\p{Pe}]/u.test(character) ? 0.4 : character >= "\u2e80" ? 1 : 0.8;

const LOWERED = new Map(
  [...SUPERSCRIPT_SIGNS].filter(([plain]) => plain !== "′").map(([plain, raised]) => [raised, plain.replace("-", "−")]),
);

function runsOf(text: string, face: Font): { kind: RunKind; run: string }[] {
  const runs: { kind: RunKind; run: string }[] = [];
  for (const character of text.replace(/[\s\p{Cc}]+/gu, " ")) {
    const kind = LOWERED.has(character) ? "raised" : face.hasChar(character) ? "plain" : "fallback";
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, run: "" });
    runs[runs.length - 1].run += LOWERED.get(character) ?? character;
  }
  return runs;
}

function letteringOf(face: Font, typeset: Typesetter): Lettering {
  const advance = (character: string): number =>
    face.hasChar(character)
      ? (face.charToGlyph(character).advanceWidth ?? 0) / face.unitsPerEm
      : fallbackWidth(character);
  const widthOf = (text: string): number => [...text].reduce((sum, character) => sum + advance(character), 0);
  const set = (label: string): Label => {
    const pieces: Piece[] = [];
    let x = 0;
    for (const { text, tex } of labelSegments(label)) {
      const formula = tex === undefined ? undefined : typeset(tex);
      if (formula) {
        pieces.push({ x, width: formula.width / 1000, formula });
        x += formula.width / 1000;
        continue;
      }
      for (const { kind, run } of runsOf(text, face)) {
        const width = (kind === "raised" ? RAISED.size : 1) * widthOf(run);
        // SVG drops the spaces at the ends of a text, so the piece leaves them out.
        const [start, inner] = [run.startsWith(" ") ? widthOf(" ") : 0, run.trim()];
        if (inner) pieces.push({ x: x + start, width: kind === "raised" ? width : widthOf(inner), text: inner, kind });
        x += width;
      }
    }
    return { pieces, width: x };
  };
  return { set, widthOf, typeset };
}

function remembered<Key, Value>(compute: (key: Key) => Value, most = Infinity): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.size > most) known.clear();
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

const MOST_FORMULAE_KEPT = 1000;

/** Gives the lettering for some labels. MathJax is large, so it is loaded only once one of them has a formula. */
export function letteringLoader(
  readFace: (name: FaceName) => Promise<Uint8Array>,
): (labels: readonly string[]) => Promise<Lettering> {
  const faceOf = remembered(async (name: FaceName) =>
    parse(new Uint8Array(await readFace(name)).buffer, { lowMemory: true }),
  );
  const load = remembered(async (hasFormula: boolean) => {
    const regular = await faceOf("regular");
    if (!hasFormula) return letteringOf(regular, () => undefined);
    const [{ typesetter }, italic, bold] = await Promise.all([
      import("./formula.ts"),
      faceOf("italic"),
      faceOf("bold"),
    ]);
    const typeset = typesetter({ regular, italic, bold });
    return letteringOf(
      regular,
      remembered((tex) => typeset(withoutMacros(tex)), MOST_FORMULAE_KEPT),
    );
  });
  return (labels) => load(labels.some((label) => labelSegments(label).some(({ tex }) => tex !== undefined)));
}

/** The attributes of an SVG element that holds a formula within a line of text. */
export const inlineBox = ({
  width,
  ascent,
  descent,
}: Formula): Record<"viewBox" | "width" | "height" | "lift", string> => ({
  viewBox: `0 ${-ascent} ${width} ${ascent + descent}`,
  width: `${(width / 1000).toFixed(3)}em`,
  height: `${((ascent + descent) / 1000).toFixed(3)}em`,
  lift: `${(-descent / 1000).toFixed(3)}em`,
});
