import { defineCard } from "../card.ts";
import { mixtureReport } from "./report.ts";
import { mixtureSchema } from "./schema.ts";

export const mixtureCard = defineCard({
  kind: "mixture",
  summary: "A sum of samples with weights that depend on free parameters, and a calibrated classifier for each pair.",
  example: `mixture: mix
components: {signal: c, top: 0.3 * (1 - c), drell_yan: 0.7 * (1 - c)}
free: {c: [0, 1]}
features: [pt, abs(eta)]`,
  schema: mixtureSchema,
  stage: "training",
  plan: async (settings, context) => (await import("./plan.ts")).planMixture(settings, context),
  report: mixtureReport,
});
