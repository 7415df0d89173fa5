import * as z from "zod";
import { type ClassSamples, classShapes, ingredientsOf, ROLES, samplesOf } from "../../learning/classifier/classes.ts";
import { classifierOf } from "../../learning/classifier/classifier.ts";
import { saveClassifier } from "../../learning/classifier/saved.ts";
import { exactScorer, gridScorer, trainedScorer } from "../../learning/classifier/scorer.ts";
import type { LearningCurve, TrainingWork } from "../../learning/learner.ts";
import type { Classes } from "../../numerics/ranking.ts";
import { byProcess, type Sample } from "../../samples/sample.ts";
import { type Artifact, defineCard, type PlanContext, type RunContext } from "../card.ts";
import { expression, oneOrMany, reference } from "../fields.ts";
import { checkKept } from "../sample/card.ts";
import { acrossKey, currentPoint, planAcross } from "./across.ts";
import { checkLoadingKeys, loadingKeys, outsideMethodOf, type PlannedScorer, planLoading } from "./loading.ts";
import { learningPlot } from "./plots.ts";
import { classifierReport } from "./report.ts";
import { planTraining, TUNING_KEYS, trainingKeys } from "./training.ts";

const schema = z.strictObject({
  signal: oneOrMany(reference("sample")).describe("The signal's sample, or a list of them, mixed by their yields."),
  background: oneOrMany(reference("sample")).describe("The background's sample, or a list of them."),
  ...trainingKeys,
  folds: z
    .int()
    .min(1)
    .max(20)
    .optional()
    .describe(`${trainingKeys.folds.description} With 1, nothing is held out, and no likelihood can be built.`),
  across: acrossKey,
  score: expression()
    .optional()
    .describe("An expression to use in place of training, such as a mass. It is calibrated to an o(x)."),
  keep: oneOrMany(expression())
    .optional()
    .describe("Further columns for the export of scored events, such as the event number."),
  ...loadingKeys,
});

type Settings = z.output<typeof schema>;

/** A calibration costs little, so it can afford to hold out few events at a time. */
const SCORE_FOLDS = 8;

/** Reports the keys that `key` leaves with nothing to do. */
function refuseBeside(key: keyof Settings, others: (keyof Settings)[], settings: Settings, context: PlanContext): void {
  const given = others.filter((other) => settings[other] !== undefined);
  for (const other of settings.method === "auto" ? given : ["method", ...given]) {
    context.problem([other], `"${other}" has no effect beside "${key}", which replaces training. Remove one of them.`);
  }
}

async function planClasses(names: Classes<string[]>, context: PlanContext): Promise<ClassSamples> {
  const named = new Set<string>();
  for (const role of ROLES) {
    for (const [index, name] of names[role].entries()) {
      if (named.has(name)) context.problem([role, index], `Sample "${name}" is named twice. Remove one of them.`);
      named.add(name);
      // Only their yields can say how several samples mix.
      const { processes = [], requireNormalised } = context.input<Sample>(name);
      if (names[role].length > 1 || processes.length > 1) await context.check([role, index], requireNormalised);
    }
  }
  const [signal, background] = ROLES.map((role) =>
    ingredientsOf(byProcess(names[role].map((name) => context.input<Sample>(name)))),
  );
  return { signal, background };
}

async function planScorer(settings: Settings, classes: ClassSamples, context: PlanContext): Promise<PlannedScorer> {
  const samples = samplesOf([...classes.signal, ...classes.background]);
  const { score, load, across, folds = SCORE_FOLDS } = settings;
  if (score !== undefined) {
    refuseBeside(
      "score",
      ["features", "load", "across", ...TUNING_KEYS.filter((key) => key !== "folds")],
      settings,
      context,
    );
    for (const sample of samples) await context.at(["score"], () => sample.checkExpression(score));
    const calibration = { method: "score", folds, earlyStopping: false } as const;
    const training = { features: [score], settings: calibration, key: [score, calibration] };
    return { scorer: trainedScorer(classes, training, context.seed) };
  }
  if (load !== undefined) {
    refuseBeside("load", ["across", ...TUNING_KEYS], settings, context);
    return context.at(["load"], () => planLoading(load, settings, classes, context));
  }
  const { features, settings: training, key, settingsKey } = await planTraining(settings, samples, context);
  if (!training) {
    if (across)
      context.problem(["across"], '"across" has no effect with method: exact, which trains nothing. Remove it.');
    return { scorer: exactScorer(classes, features) };
  }
  if (!across) return { scorer: trainedScorer(classes, { features, settings: training, key }, context.seed) };
  return context.at(["across"], async () => {
    const planned = await planAcross(across, features, context);
    const { grid, featuresVary } = planned;
    const shared = { features, settings: training, key: settingsKey };
    return {
      scorer: gridScorer(planned, currentPoint(grid, context), shared, context.seed),
      across: { grid, featuresVary },
    };
  });
}

function artifactsOf(
  classes: ClassSamples,
  { scorer, across }: PlannedScorer,
  { folds, method, load = "", keep }: Settings,
  context: PlanContext,
): Record<string, Artifact> {
  const { fitted, features } = scorer;
  const parquet: Artifact = {
    title: "Scored events",
    write: async (path, run) =>
      (await import("../../learning/classifier/scored-table.ts")).writeScoredEvents(
        path,
        { classes, scorer, keep },
        run,
      ),
  };
  if (!fitted || outsideMethodOf(load)) return { parquet };
  const mllmodel: Artifact = {
    title: "Trained classifier",
    write: async (path, run) =>
      saveClassifier(path, { features, fitted: await fitted(run), trainedOn: await scorer.trainedOn?.(run), across }),
  };
  const point = across && currentPoint(across.grid, context);
  const parameters = point && Object.fromEntries(across.grid.parameters.map(({ name }, axis) => [name, point[axis]]));
  const onnx: Artifact = {
    title: "Trained classifier as ONNX",
    async write(path, run) {
      const { writeOnnx } = await import("../../learning/onnx-export/write.ts");
      await writeOnnx(path, await fitted(run), { features, parameters, trainedOn: await scorer.trainedOn?.(run) });
    },
  };
  return { ...(folds !== 1 && { mllmodel }), ...(method !== "tensorflow" && { onnx }), parquet };
}

/** Draws the learning curves as they grow. */
function watched(run: RunContext): RunContext & TrainingWork {
  const curves: LearningCurve[] = [];
  const learning = (fold: number, curve: LearningCurve): void => {
    curves[fold] = curve;
    run.preview(() => [learningPlot(curves)]);
  };
  return { ...run, learning };
}

export const classifierCard = defineCard({
  kind: "classifier",
  summary: "Learns to tell signal from background, and scores each event with a model that never saw it.",
  example: "classifier: bdt\nsignal: signal\nbackground: background\nfeatures: [pt1, eta1, pt2, eta2]",
  schema,
  stage: "training",
  async plan(settings, context) {
    const classes = await planClasses(settings, context);
    checkLoadingKeys(settings, context);
    const planned = await planScorer(settings, classes, context);
    const { scorer } = planned;
    checkKept(settings.keep, samplesOf([...classes.signal, ...classes.background]), context);
    const heldOut = settings.folds !== 1;
    return {
      product: classifierOf(context.name, classes, scorer, heldOut),
      // The key of a grid's scorer lacks the samples at the notebook's own values, on which it is judged.
      dependsOn: planned.across ? [scorer.key, classShapes(classes, scorer.features)] : scorer.key,
      trainingKey: scorer.trainingKey,
      run: async (run) =>
        (await import("../../learning/classifier/evaluate.ts")).evaluate(
          classes,
          scorer,
          settings.load === undefined && !planned.across,
          watched(run),
        ),
      artifacts: artifactsOf(classes, planned, settings, context),
    };
  },
  report: classifierReport,
});
