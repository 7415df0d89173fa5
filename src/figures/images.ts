import fs from "node:fs";
import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import type { Plot } from "../cards/plot.ts";
import { assetPath } from "../runtime/assets.ts";
import { letteringLoader } from "./lettering/lettering.ts";
import { labelsOf, type SpecOptions, toSpec } from "./spec.ts";

export { inlineBox } from "./lettering/lettering.ts";

export const loadLettering = letteringLoader(async (name) =>
  fs.readFileSync(assetPath(`fonts/${name}.${name === "regular" ? "ttf" : "otf"}`)),
);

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
