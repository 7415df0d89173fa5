import * as z from "zod";
import { computeLimit } from "../../analysis/inference/limit.ts";
import { defineCard } from "../card.ts";
import { inferenceSchema, planInference } from "../likelihood/inference.ts";
import { limitReport } from "./report.ts";

const LEVEL_REMEDY = 'Write "level" as a fraction between 0.5 and 1, such as 0.95.';

export const limitCard = defineCard({
  kind: "limit",
  summary:
    "CLs upper limits on the signal strength μ, with their expected bands, beside the limit by the paper's rule.",
  example: "limit: mu95\nlikelihood: search",
  schema: inferenceSchema.extend({
    level: z
      .number(LEVEL_REMEDY)
      .gt(0.5, LEVEL_REMEDY)
      .lt(1, LEVEL_REMEDY)
      .default(0.95)
      .describe("The confidence level."),
  }),
  plan: async (settings, context) =>
    planInference(settings, context, (search, run, change) =>
      computeLimit(search, change?.level ?? settings.level, run),
    ),
  report: limitReport,
});
