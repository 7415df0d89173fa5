import * as z from "zod";
import { InputError } from "../../runtime/errors.ts";
import { defineCard } from "../card.ts";

export const scanCard = defineCard({
  kind: "scan",
  summary: "Not available yet.",
  example: "scan: name",
  schema: z.looseObject({}),
  plan: () => Promise.reject(new InputError("The scan card is not available yet.")),
  report: () => ({ headline: "", quantities: [], tables: [], plots: [] }),
});
