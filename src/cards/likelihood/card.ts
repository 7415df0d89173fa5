import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const likelihoodCard = defineCard({
  kind: "likelihood",
  summary: "Not available yet.",
  example: "likelihood: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The likelihood card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
