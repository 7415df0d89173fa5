// A figure's SVG as PNG or PDF.
import fs from "node:fs";
import { assetPath } from "../runtime/assets.ts";
import { FALLBACK_FONT } from "./labels.ts";

const PNG_PIXELS_PER_UNIT = 3;

const readFont = (name: string): Buffer => fs.readFileSync(assetPath(`fonts/${name}.ttf`));
const fontsOf = (svg: string): string[] => (svg.includes(FALLBACK_FONT) ? ["regular", "fallback"] : ["regular"]);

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
