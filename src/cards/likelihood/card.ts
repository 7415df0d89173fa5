import { writeFile } from "node:fs/promises";
import type { Likelihood } from "../../analysis/likelihood.ts";
import { requireFixedLuminosity } from "../../analysis/likelihood.ts";
import { inSearchBins } from "../../analysis/mixture/as-search.ts";
import { modelOf } from "../../analysis/simulation-error.ts";
import { summarise } from "../../analysis/summary.ts";
import { InputError } from "../../runtime/errors.ts";
import { writeWorkspace } from "../../statistics/pyhf/write.ts";
import { defineCard, type PlanContext, type RunContext } from "../card.ts";
import { fromClassifier } from "./from-classifier.ts";
import { fromCombination } from "./from-combination.ts";
import { fromCounts } from "./from-counts.ts";
import { fromHistogram } from "./from-histogram.ts";
import { fromMixture } from "./from-mixture.ts";
import { fromWorkspace } from "./from-workspace.ts";
import { likelihoodReport } from "./report.ts";
import { type LikelihoodSettings, likelihoodSchema } from "./schema.ts";

/** Each source of a likelihood, and the other keys that go with it. */
const SOURCES = {
  classifier: ["density", "observable", "observed", "cut", "profile_simulation", "systematics"],
  mixture: ["observable", "observed", "cut", "profile_simulation", "systematics", "rate", "events"],
  histogram: ["signal", "observed", "cut", "profile_simulation", "systematics"],
  counts: ["systematics"],
  workspace: ["measurement", "patch", "patchset"],
  combine: [],
} satisfies Record<string, (keyof LikelihoodSettings)[]>;

function checkKeys(settings: LikelihoodSettings, context: PlanContext): void {
  const [source, ...others] = Object.entries<string[]>(SOURCES).filter(([key]) => key in settings);
  if (!source) return;
  const [name, allowed] = source;
  for (const key of Object.keys(settings).filter((key) => key !== name && !allowed.includes(key))) {
    const isSource = others.some(([other]) => other === key);
    const remedy = isSource ? "Make two likelihoods, and combine them" : (ELSEWHERE[name] ?? "Remove it");
    context.problem([key], `"${key}" does not go with "${name}". ${remedy}.`);
  }
}

const ELSEWHERE: Record<string, string> = {
  counts: 'Remove it; observed counts go inside "counts"',
  workspace: "Remove it, or make the change in the workspace",
  combine: "Give it to the likelihoods that are combined, where systematics of one name are shared",
};

function planSource(settings: LikelihoodSettings, context: PlanContext): Promise<Likelihood> {
  const { classifier, mixture, histogram, counts, workspace, combine } = settings;
  if (classifier !== undefined) return fromClassifier(classifier, settings, context);
  if (mixture !== undefined) return fromMixture(mixture, settings, context);
  if (histogram !== undefined) return fromHistogram(histogram, settings, context);
  if (counts) return fromCounts(counts, settings, context);
  if (workspace !== undefined) return fromWorkspace(workspace, settings, context);
  if (combine) return context.at(["combine"], () => fromCombination(combine, context));
  throw new InputError(`A likelihood needs one of ${Object.keys(SOURCES).join(", ")}. Add "classifier: NAME".`);
}

async function exportWorkspace(likelihood: Likelihood, path: string, run: RunContext): Promise<void> {
  await writeFile(
    path,
    `${JSON.stringify(writeWorkspace(modelOf(inSearchBins(await likelihood.regions(run)))), null, 2)}\n`,
  );
}

export const likelihoodCard = defineCard({
  kind: "likelihood",
  summary:
    "A statistical model, from a classifier's scores, a histogram, a mixture, counts or a pyhf workspace, or a combination.",
  example: "likelihood: search\nclassifier: bdt\nsystematics:\n  normalisation: {samples: background, rate: 5%}",
  schema: likelihoodSchema,
  async plan(settings, context) {
    checkKeys(settings, context);
    const likelihood = await planSource(settings, context);
    const { invFb, scale } = context.luminosity();
    if (!settings.combine) await context.check([], () => requireFixedLuminosity(likelihood, scale));
    return {
      product: likelihood,
      run: (run) => summarise(likelihood, invFb, run),
      artifacts: {
        "pyhf.json": { title: "pyhf workspace", write: (path, run) => exportWorkspace(likelihood, path, run) },
      },
    };
  },
  report: likelihoodReport,
});
