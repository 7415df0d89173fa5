import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const histogramCard = defineCard({
  kind: "histogram",
  summary: "Not available yet.",
  example: "histogram: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The histogram card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
