// TeX as outlines. MathJax lays a formula out, with the figures' own face in place of its letters and digits.
import { MathJaxTexFont } from "@mathjax/mathjax-tex-font/mjs/svg.js";
import type { LiteElement } from "@mathjax/src/mjs/adaptors/lite/Element.js";
import { liteAdaptor } from "@mathjax/src/mjs/adaptors/liteAdaptor.js";
import { RegisterHTMLHandler } from "@mathjax/src/mjs/handlers/html.js";
import "@mathjax/src/mjs/input/tex/ams/AmsConfiguration.js";
import "@mathjax/src/mjs/input/tex/textmacros/TextMacrosConfiguration.js";
import { TeX } from "@mathjax/src/mjs/input/tex.js";
import { mathjax } from "@mathjax/src/mjs/mathjax.js";
import type { SvgCharData, SvgFontData } from "@mathjax/src/mjs/output/svg/FontData.js";
import { SVG } from "@mathjax/src/mjs/output/svg.js";
import type { Font } from "opentype.js";
import svgPath from "svgpath";

/** In thousandths of an em, from the left end of the baseline, with y downwards. */
export interface Formula {
  /** Each is filled on its own, as fonts differ in which way they wind. */
  outlines: string[];
  width: number;
  ascent: number;
  descent: number;
}

export type Faces = Record<"regular" | "italic" | "bold", Font>;

/** The formula, or undefined if it is no TeX that can be set. */
export type Typesetter = (tex: string) => Formula | undefined;

const MOST_CHARACTERS = 2000;
const LARGEST_EM = 200;

/** Variables are upright, as in the experiments' figures. `\mathit` and `\textit` ask for italics. */
const FACE_OF_VARIANT = { normal: "regular", italic: "regular", "-tex-mathit": "italic", bold: "bold" } as const;
/** Latin, Greek and Cyrillic, and the signs that need not stretch or sit on a letter. */
const OWN_CHARACTERS = /[!-&(-[\]a-}±µ×À-žΑ-ωА-яℓ−∞≈≠≤≥]|[⁰-₉¹²³]/u;
/** TeX's \epsilon and \phi, which the experiments' figures do not tell from \varepsilon and \varphi. */
const GREEK_FORMS = { ϵ: "ε", ϕ: "φ" };

function glyphOf(face: Font, character: string): SvgCharData {
  const glyph = face.charToGlyph(character);
  const path = svgPath(glyph.getPath(0, 0, 1000).toPathData(0)).scale(1, -1);
  const { y1: yMin, y2: yMax } = glyph.getBoundingBox();
  const [height, depth, width] = [yMax, -yMin, glyph.advanceWidth ?? 0].map((length) => length / face.unitsPerEm);
  // MathJax supplies the first and last letter of a path.
  return [height, depth, width, { p: path.toString().replace(/^M|Z$/gi, "") }];
}

function useFaces(font: SvgFontData, faces: Faces): void {
  const all = Array.from({ length: 0x2300 }, (_, code) => String.fromCharCode(code));
  const forms = [
    ...all.filter((one) => OWN_CHARACTERS.test(one)).map((one) => [one, one]),
    ...Object.entries(GREEK_FORMS),
  ];
  for (const [variant, name] of Object.entries(FACE_OF_VARIANT)) {
    for (const [character, form] of forms.filter(([, one]) => faces[name].hasChar(one))) {
      // An outline is read when it is first used, as few of them ever are.
      let glyph: SvgCharData | undefined;
      const get = (): SvgCharData => (glyph ??= glyphOf(faces[name], form));
      Object.defineProperty(font.getVariant(variant).chars, character.charCodeAt(0), { get, configurable: true });
    }
  }
}

const adaptor = liteAdaptor();
RegisterHTMLHandler(adaptor);

/** The shapes within an element, in the coordinates of its parent. */
function outlinesOf(node: LiteElement): string[] {
  const attribute = (name: string): string => adaptor.getAttribute(node, name) ?? "";
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(attribute(name)));
  const inner = (): string[] =>
    node.children.flatMap((child) => ("children" in child ? outlinesOf(child as LiteElement) : []));
  const moved = (paths: string[]): string[] =>
    paths.filter(Boolean).map((path) => svgPath(path).transform(attribute("transform")).toString());
  if (node.kind === "text") throw new Error("No font has this character.");
  if (node.kind === "path") return moved([attribute("d")]);
  if (node.kind === "rect") return moved([`M${x} ${y}h${width}v${height}h${-width}Z`]);
  if (node.kind !== "svg") return moved(inner());
  // The middle of a long bar or bracket is a stretched rectangle, which this element cuts to length.
  const [left, top] = attribute("viewBox").split(" ").map(Number);
  const cut = (value: number, at: number): number =>
    at % 2 ? y + Math.min(height, Math.max(0, value - top)) : x + Math.min(width, Math.max(0, value - left));
  return inner().map((path) => {
    const corners = (path.match(/-?[\d.]+(e-?\d+)?/g) ?? []).map(Number);
    return `M${corners.map(cut).join(" ")}Z`;
  });
}

export function typesetter(faces: Faces): Typesetter {
  const output = new SVG({ fontData: MathJaxTexFont, fontCache: "none", linebreaks: { inline: false } });
  useFaces(output.font, faces);
  const formatError = (_jax: unknown, error: Error): never => {
    throw error;
  };
  // These packages define no command that links, loads or defines anything.
  const input = new TeX({ packages: ["base", "ams", "textmacros"], formatError, maxBuffer: MOST_CHARACTERS });
  const page = mathjax.document("", { InputJax: input, OutputJax: output });
  return (tex) => {
    if (tex.length > MOST_CHARACTERS) return undefined;
    try {
      const inItalics = tex.replace(
        /\\textit\{([^{}]*)\}/g,
        (_match, text) => `\\mathit{${text.replaceAll(" ", "\\ ")}}`,
      );
      const svg = adaptor.firstChild(page.convert(inItalics, { display: false }) as LiteElement) as LiteElement;
      const [, top, width, height] = adaptor.getAttribute(svg, "viewBox").split(" ").map(Number);
      if (!(Math.max(width, height) < 1000 * LARGEST_EM)) return undefined;
      const outlines = outlinesOf(svg.children[0] as LiteElement).map((path) => svgPath(path).round(0).toString());
      return { outlines, width, ascent: -top, descent: height + top };
    } catch {
      return undefined;
    }
  };
}
