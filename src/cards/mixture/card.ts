import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const mixtureCard = defineCard({
  kind: "mixture",
  summary: "Not available yet.",
  example: "mixture: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The mixture card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
