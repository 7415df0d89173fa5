import { defineCard } from "../card.ts";
import { fitReport } from "./report.ts";
import { fitSchema } from "./schema.ts";

export const fitCard = defineCard({
  kind: "fit",
  summary: "Fits the free parameters of a mixture or a morphing by maximum likelihood, to data or pseudo-experiments.",
  example: `fit: measurement
mixture: mix
observed: data
test: {c: 0}`,
  schema: fitSchema,
  plan: async (settings, context) => (await import("./plan.ts")).planFit(settings, context),
  report: fitReport,
});
