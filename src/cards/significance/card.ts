import * as z from "zod";
import { computeSignificance } from "../../analysis/inference/significance.ts";
import { defineCard } from "../card.ts";
import { inferenceSchema, planInference } from "../likelihood/inference.ts";
import { significanceReport } from "./report.ts";

const schema = inferenceSchema.extend({
  mu: z.number().positive().default(1).describe("The signal strength that is tested."),
  needed_luminosity: z
    .boolean()
    .optional()
    .describe(
      "Solves for the luminosity that gives a 95% exclusion, and a 5σ discovery. By default each is given where it " +
        "needs no toys; `true` draws toys for the rest, as a scan at low counts needs for its luminosity plot.",
    ),
});

export const significanceCard = defineCard({
  kind: "significance",
  summary: "The median exclusion and discovery significances of a signal, beside simpler methods.",
  example: "significance: z\nlikelihood: search",
  schema,
  plan: async (settings, context) =>
    planInference(settings, context, (search, run) =>
      computeSignificance(search, { mu: settings.mu, wanted: settings.needed_luminosity }, run),
    ),
  report: significanceReport,
});
