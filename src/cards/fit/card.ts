import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const fitCard = defineCard({
  kind: "fit",
  summary: "Not available yet.",
  example: "fit: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The fit card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
