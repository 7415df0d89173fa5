import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const significanceCard = defineCard({
  kind: "significance",
  summary: "Not available yet.",
  example: "significance: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The significance card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
