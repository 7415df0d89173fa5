import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const classifierCard = defineCard({
  kind: "classifier",
  summary: "Not available yet.",
  example: "classifier: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The classifier card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
