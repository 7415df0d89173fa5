import type { SampleResult } from "../../samples/result.ts";
import type { Sample } from "../../samples/sample.ts";
import { defineCard } from "../card.ts";
import { reportSample } from "./report.ts";
import { type SampleSettings, sampleSchema } from "./schema.ts";

export const sampleCard = defineCard<SampleSettings, SampleResult, Sample>({
  kind: "sample",
  summary: "Events from files, a generator or other samples, with their new columns, cut and normalisation.",
  example: "sample: signal\nfile: signal.parquet\ncut: pt1 > 25 and abs(eta1) < 2.5\ncross_section: 0.5 fb",
  schema: sampleSchema,
  stage: "input",
  async plan(settings, context) {
    const [{ planRecipe }, { sampleOf }] = await Promise.all([import("./recipe.ts"), import("../../samples/build.ts")]);
    const recipe = await planRecipe(settings, context);
    return {
      product: sampleOf(recipe),
      run: async (run) => (await import("../../samples/summary.ts")).summarise(recipe, run),
    };
  },
  report: reportSample,
});
