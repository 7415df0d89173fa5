import { defineCard } from "../card.ts";
import { morphingReport } from "./report.ts";
import { morphingSchema } from "./schema.ts";

export const morphingCard = defineCard({
  kind: "morphing",
  summary: "A mixture whose weights follow from couplings: the yield and distributions anywhere, from a few samples.",
  example: `morphing: eft
couplings: {polynomial: [c], order: 2}
basis: {sm: {c: 0}, plus: {c: 1}, minus: {c: -1}}
free: {c: [-3, 3]}
features: [pt, abs(eta)]`,
  schema: morphingSchema,
  stage: "training",
  plan: async (settings, context) => (await import("./plan.ts")).planMorphing(settings, context),
  report: morphingReport,
});
