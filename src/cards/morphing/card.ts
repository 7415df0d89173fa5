import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const morphingCard = defineCard({
  kind: "morphing",
  summary: "Not available yet.",
  example: "morphing: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The morphing card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
