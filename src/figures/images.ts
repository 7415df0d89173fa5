import fs from "node:fs";
import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import type { Plot } from "../cards/plot.ts";
import { assetPath } from "../runtime/assets.ts";
import { FALLBACK_FONT } from "./labels.ts";
import { letteringLoader } from "./lettering/lettering.ts";
import { labelsOf, type SpecOptions, toSpec } from "./spec.ts";

const PNG_PIXELS_PER_UNIT = 3;

const readFont = (name: string): Buffer =>
  fs.readFileSync(assetPath(`fonts/${name}.${name === "italic" || name === "bold" ? "otf" : "ttf"}`));
const fontsOf = (svg: string): string[] => (svg.includes(FALLBACK_FONT) ? ["regular", "fallback"] : ["regular"]);

export { inlineBox } from "./lettering/lettering.ts";

export const loadLettering = letteringLoader(async (name) => readFont(name));

export const specOf = async (plot: Plot, options: SpecOptions): Promise<TopLevelSpec> =>
  toSpec(plot, options, await loadLettering(labelsOf(plot)));

export async function toSvg(plot: Plot, options: SpecOptions): Promise<string> {
  const [spec, { widthOf }] = await Promise.all([specOf(plot, options), loadLettering([])]);
  // With no canvas to measure text on, Vega's own estimate is a third too wide.
  Object.assign(Reflect.get(vega, "textMetrics"), {
    width: (item: { fontSize?: number }, text: unknown) => (item.fontSize ?? 11) * widthOf(String(text ?? "")),
  });
  const view = new vega.View(vega.parse(compile(spec).spec), { renderer: "none" });
  try {
    // Formulae are outlines, so the description has them as text, for searches and screen readers.
    const description = `<desc>${spec.description?.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</desc>`;
    // XML has no way to write most control characters.
    return (await view.toSVG()).replace(">", () => `>${description}`).replace(/\p{Cc}/gu, " ");
  } finally {
    view.finalize();
  }
}

let resvgReady: Promise<void> | undefined;

export async function toPng(svg: string): Promise<Uint8Array> {
  const { initWasm, Resvg } = await import("@resvg/resvg-wasm");
  resvgReady ??= initWasm(fs.readFileSync(assetPath("wasm/resvg.wasm")));
  await resvgReady;
  const font = { fontBuffers: fontsOf(svg).map(readFont), defaultFontFamily: "Arimo" };
  const renderer = new Resvg(svg, { font, fitTo: { mode: "zoom", value: PNG_PIXELS_PER_UNIT } });
  const image = renderer.render();
  const png = image.asPng();
  image.free();
  renderer.free();
  return png;
}

/** Vector graphics on a page of the figure's size, with the font embedded. */
export async function toPdf(svg: string, title: string): Promise<Uint8Array> {
  const [{ default: PdfDocument }, { default: drawSvg }] = await Promise.all([
    import("pdfkit"),
    import("svg-to-pdfkit"),
  ]);
  const [width, height] = ["width", "height"].map((side) => Number(new RegExp(` ${side}="([\\d.]+)"`).exec(svg)?.[1]));
  const document = new PdfDocument({
    size: [width, height],
    margin: 0,
    font: "",
    info: { Title: title, Creator: "MLL" },
  });
  for (const name of fontsOf(svg)) document.registerFont(name, readFont(name));
  const fontCallback = (family: string): string => (family.includes(FALLBACK_FONT) ? "fallback" : "regular");
  drawSvg(document, svg, 0, 0, { assumePt: true, fontCallback });
  const chunks: Uint8Array[] = [];
  await new Promise((resolve) =>
    document
      .on("data", (chunk) => chunks.push(chunk))
      .on("end", resolve)
      .end(),
  );
  return Buffer.concat(chunks);
}
