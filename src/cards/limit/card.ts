import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const limitCard = defineCard({
  kind: "limit",
  summary: "Not available yet.",
  example: "limit: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The limit card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
