import { writeFile } from "node:fs/promises";
import type { Region } from "../../analysis/region.ts";
import { modelOf } from "../../analysis/simulation-error.ts";
import { InputError } from "../../runtime/errors.ts";
import { coefficientOf, type Template } from "../../statistics/model.ts";
import { inTerms } from "../../statistics/polynomial-terms.ts";

/** Writes the binned model of one morphing, in which each template is multiplied by powers of the coefficients. */
export async function exportTerms(regions: Region[], path: string): Promise<void> {
  const whole = modelOf(regions.map((region) => ({ ...region, profiled: true })));
  const model = inTerms(whole);
  const [{ formula, parameters, ranges }] = Object.values(model.parameterisations ?? {});
  if (model === whole || formula.kind !== "morphing") {
    throw new InputError(
      "These yields are no polynomial with common systematics. Remove `blend` and `rate: false`, and give each `rate` to the whole signal.",
    );
  }
  const described = (template: Template): object => ({
    ...template,
    powers: formula.morphing.terms.powers[coefficientOf(template)?.index ?? 0],
    modifiers: template.modifiers.filter(({ type }) => type !== "coefficient"),
  });
  const [{ templates, covariances, observed }] = model.channels;
  await writeFile(
    path,
    `${JSON.stringify({ parameters, ranges, templates: templates.map(described), covariances, observed })}\n`,
  );
}
