import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const sampleCard = defineCard({
  kind: "sample",
  summary: "Not available yet.",
  example: "sample: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The sample card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
