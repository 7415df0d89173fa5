import fs from "node:fs";
import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { assetPath } from "../runtime/assets.ts";
import { CHARACTER_WIDTH } from "./legend.ts";
import { FIGURE_FONT } from "./spec.ts";

const PNG_PIXELS_PER_UNIT = 3;

// With no canvas to measure text on, Vega's own estimate is a third too wide.
Object.assign(Reflect.get(vega, "textMetrics"), {
  width: (item: { fontSize?: number }, text: unknown) =>
    CHARACTER_WIDTH * (item.fontSize ?? 11) * String(text ?? "").length,
});

export async function toSvg(spec: TopLevelSpec): Promise<string> {
  const view = new vega.View(vega.parse(compile(spec).spec), { renderer: "none" });
  try {
    // XML has no way to write most control characters.
    return (await view.toSVG()).replace(/\p{Cc}/gu, " ");
  } finally {
    view.finalize();
  }
}

const readFont = (): Buffer => fs.readFileSync(assetPath("fonts/DejaVuSans.ttf"));

let resvgReady: Promise<void> | undefined;

export async function toPng(svg: string): Promise<Uint8Array> {
  const { initWasm, Resvg } = await import("@resvg/resvg-wasm");
  resvgReady ??= initWasm(fs.readFileSync(assetPath("wasm/resvg.wasm")));
  await resvgReady;
  const font = { fontBuffers: [readFont()], defaultFontFamily: FIGURE_FONT };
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
  document.registerFont(FIGURE_FONT, readFont());
  drawSvg(document, svg, 0, 0, { assumePt: true, fontCallback: () => FIGURE_FONT });
  const chunks: Uint8Array[] = [];
  await new Promise((resolve) =>
    document
      .on("data", (chunk) => chunks.push(chunk))
      .on("end", resolve)
      .end(),
  );
  return Buffer.concat(chunks);
}
