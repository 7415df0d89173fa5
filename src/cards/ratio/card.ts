import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const ratioCard = defineCard({
  kind: "ratio",
  summary: "Not available yet.",
  example: "ratio: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The ratio card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
