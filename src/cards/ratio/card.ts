import { defineCard } from "../card.ts";
import { ratioReport } from "./report.ts";
import { ratioSchema } from "./schema.ts";

export const ratioCard = defineCard({
  kind: "ratio",
  summary: "The decomposed likelihood ratio of two points of a mixture, beside one direct classifier and the truth.",
  example: `ratio: test
mixture: mix
numerator: {c: 0.05}
denominator: {c: 0}
signal: signal`,
  schema: ratioSchema,
  plan: async (settings, context) => (await import("./plan.ts")).planRatio(settings, context),
  report: ratioReport,
});
