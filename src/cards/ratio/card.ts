import * as z from "zod";
import { compareRatios, fractionsAt } from "../../ratios/estimates.ts";
import { freeValues, wholePoint } from "../../ratios/mixture.ts";
import { unknownName } from "../../runtime/errors.ts";
import { defineCard, type Plan, type PlanContext } from "../card.ts";
import { reference } from "../fields.ts";
import { trainableMixture } from "../mixture/card.ts";
import { pointField } from "../mixture/schema.ts";
import { type RatioResult, ratioReport } from "./report.ts";

const ratioSchema = z.strictObject({
  mixture: reference("mixture", "morphing").describe("The mixture or morphing."),
  numerator: pointField.describe("The free parameters' values in the numerator."),
  denominator: pointField.describe("The free parameters' values in the denominator."),
  signal: reference("sample")
    .optional()
    .describe("The component that the AUC separates from the denominator. By default, the whole numerator."),
  direct: z
    .boolean()
    .default(true)
    .describe("Whether to train one classifier of the numerator against the denominator, for comparison."),
});

type RatioSettings = z.infer<typeof ratioSchema>;

async function planRatio(settings: RatioSettings, context: PlanContext): Promise<Plan<RatioResult, undefined>> {
  const { numerator, denominator, signal, direct } = settings;
  const mixture = trainableMixture(settings.mixture, context);
  const pointAt = (key: "numerator" | "denominator"): Promise<number[] | undefined> =>
    context.check([key], () => wholePoint(mixture.parameters, freeValues(mixture, settings[key], true)));
  const [above = [], below = []] = [await pointAt("numerator"), await pointAt("denominator")];
  if (above.length > 0 && String(above) === String(below)) {
    context.problem(["numerator"], "The numerator and the denominator are the same point. Change one.");
  }
  const names = mixture.samples.map(({ name }) => name);
  if (signal !== undefined && !names.includes(signal)) {
    context.problem(["signal"], unknownName(`"${signal}" is not a component of "${mixture.name}".`, signal, names));
  }
  return {
    product: undefined,
    async run(run) {
      const fractions = [
        await context.at(["numerator"], () => fractionsAt(mixture, above, run)),
        await context.at(["denominator"], () => fractionsAt(mixture, below, run)),
      ];
      const comparison = await context.at(["mixture"], () =>
        compareRatios(mixture, { fractions, signal, direct }, run),
      );
      return { numerator, denominator, signal: signal ?? "the numerator", ...comparison, warnings: [] };
    },
  };
}

export const ratioCard = defineCard({
  kind: "ratio",
  summary: "The decomposed likelihood ratio of two points of a mixture, beside one direct classifier and the truth.",
  example: `ratio: test
mixture: mix
numerator: {c: 0.05}
denominator: {c: 0}
signal: signal`,
  schema: ratioSchema,
  plan: planRatio,
  report: ratioReport,
});
