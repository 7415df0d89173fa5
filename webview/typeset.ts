import { labelSegments } from "../src/cards/style/tex.ts";
import { inlineBox, letteringLoader } from "../src/figures/lettering/lettering.ts";
import { element, fill } from "./dom.ts";

// Fonts come as scripts, which is all that the content security policy lets a page load.
const FACES = {
  regular: () => import("../dist/fonts/regular.ttf"),
  italic: () => import("../dist/fonts/italic.otf"),
  bold: () => import("../dist/fonts/bold.otf"),
};

export const loadLettering = letteringLoader(async (name) => {
  const { default: bytes } = await FACES[name]();
  if (name === "regular") document.fonts.add(await new FontFace("Arimo", bytes).load());
  return bytes;
});

function svgElement(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag) as SVGElement;
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** Shows a label in an element: at once as it was written, and then with its formulae set. */
export async function showTypeset(target: HTMLElement, label: string): Promise<void> {
  if (target.dataset.label === label) return;
  target.textContent = target.dataset.label = label;
  const segments = labelSegments(label);
  if (segments.every(({ tex }) => tex === undefined)) return;
  const { typeset } = await loadLettering([label]);
  const nodes = segments.map(({ text, tex }) => {
    const formula = tex === undefined ? undefined : typeset(tex);
    if (!formula) return text;
    const { lift, ...box } = inlineBox(formula);
    const svg = svgElement("svg", { ...box, fill: "currentColor", role: "img", "aria-label": text });
    svg.style.verticalAlign = lift;
    svg.append(...formula.outlines.map((d) => svgElement("path", { d })));
    return svg;
  });
  if (target.dataset.label === label) fill(target, ...nodes);
}

/** A card's headline, which may quote a label. */
export function typesetNote(note: string): HTMLElement {
  const made = element("span", "mll-note");
  void showTypeset(made, note);
  return made;
}
