import { ROLES } from "../../learning/classifier/classes.ts";
import type { ClassifierResult, ScoreHistograms } from "../../learning/classifier/evaluate.ts";
import type { LearningCurve } from "../../learning/learner.ts";
import { binCentres, type Histogram } from "../../numerics/histogram.ts";
import type { Axis, Layer, Plot, Tone } from "../plot.ts";

const NAMES = { signal: "Signal", background: "Background" };
const LEAST_EFFICIENCY_SHOWN = 0.005;
const MOST_CURVE_POINTS = 200;
const MOST_FEATURES_SHOWN = 20;

const steps = ({ edges, sums }: Histogram, tone: "signal" | "background", label: string): Layer => ({
  mark: "steps",
  edges,
  y: sums,
  fill: "light",
  tone,
  sample: tone,
  label,
});

const errorBars = (x: number[], y: number[], errors: number[], tone: Tone, label: string): Layer => ({
  mark: "points",
  x,
  y,
  low: y.map((value, index) => value - errors[index]),
  high: y.map((value, index) => value + errors[index]),
  tone,
  label,
});

function points({ edges, sums, variances }: Histogram, tone: Tone, label: string): Layer {
  const filled = sums.map((total, bin) => (variances[bin] > 0 ? total : Number.NaN));
  return errorBars(binCentres(edges), filled, variances.map(Math.sqrt), tone, label);
}

function scoreLayers({ heldOut, training }: ScoreHistograms, folds?: number): Layer[] {
  const suffix = folds && folds > 1 ? ", held out" : "";
  return [
    ...ROLES.map((role) => steps(heldOut[role], role, NAMES[role] + suffix)),
    ...(training
      ? ROLES.map((role) => ({ ...points(training[role], role, `${NAMES[role]}, training`), sample: role }))
      : []),
  ];
}

const SHARE: Axis = { title: "Share of the class" };

const leastShare = ({ heldOut }: ScoreHistograms): number =>
  Math.min(...ROLES.flatMap((role) => heldOut[role].sums.filter((share) => share > 0)));

export const scorePlots = ({ scores, logits, folds }: ClassifierResult): Plot[] => [
  {
    id: "scores",
    title: "Scores",
    x: { title: "Score o(x)", domain: [0, 1] },
    y: SHARE,
    layers: scoreLayers(scores, folds),
  },
  {
    id: "logits",
    title: "Tails of the scores",
    x: { title: "ln[o / (1 − o)]" },
    y: { ...SHARE, log: true, domain: [leastShare(logits) / 3, 1] },
    layers: scoreLayers(logits, folds),
  },
];

export function rocPlot({ roc, model }: ClassifierResult): Plot {
  const first = roc.signalEfficiency.findIndex((efficiency) => efficiency >= LEAST_EFFICIENCY_SHOWN);
  const [x, y] = [roc.signalEfficiency.slice(first), roc.backgroundEfficiency.slice(first)];
  return {
    id: "roc",
    title: "ROC curve",
    x: { title: "Signal efficiency", domain: [0, 1] },
    y: { title: "Background efficiency", log: true },
    layers: [
      { mark: "line", x, y: x, tone: "muted", dash: "dashed", label: "Guessing" },
      { mark: "line", x, y, tone: "signal", label: model[0].toUpperCase() + model.split(",")[0].slice(1) },
    ],
  };
}

function curveLayer(losses: number[], style: { tone: Tone; label: string; dash?: "dashed" }): Layer[] {
  const spacing = Math.ceil(losses.length / MOST_CURVE_POINTS);
  const rounds = [...losses.keys()].filter((round) => round % spacing === 0 || round === losses.length - 1);
  if (rounds.length === 0) return [];
  return [{ mark: "line", x: rounds.map((round) => round + 1), y: rounds.map((round) => losses[round]), ...style }];
}

/** Folds that have not begun may be missing. */
export const learningPlot = (curves: LearningCurve[]): Plot => ({
  id: "learning",
  title: "Learning curves, one for each fold",
  x: { title: "Round", isWhole: true },
  y: { title: "Cross-entropy" },
  layers: curves.flatMap(({ training, validation }) => [
    ...curveLayer(training, { tone: "muted", dash: "dashed", label: "Training" }),
    ...curveLayer(validation, { tone: 0, label: "Validation" }),
  ]),
});

export function importancePlot({ importance }: ClassifierResult): Plot {
  const shown = importance.slice(0, MOST_FEATURES_SHOWN);
  return {
    id: "importance",
    title: "Feature importance",
    x: { title: "AUC lost when the feature is shuffled" },
    y: { title: "", categories: shown.map(({ feature }) => feature) },
    layers: [{ mark: "bars", x: shown.map(({ aucLoss }) => aucLoss), tone: 0 }],
  };
}

export const calibrationPlot = ({ calibration }: ClassifierResult): Plot => ({
  id: "calibration",
  title: "Calibration",
  x: { title: "Score o(x)", domain: [0, 1] },
  y: { title: "Signal's share, with equal classes", domain: [0, 1] },
  layers: [
    { mark: "line", x: [0, 1], y: [0, 1], tone: "muted", dash: "dashed", label: "Calibrated" },
    errorBars(calibration.score, calibration.signalShare, calibration.error, "ink", "Measured"),
  ],
});

/** One background event with a huge ratio can outweigh all others. Its bin then leaves the frame, and gets an arrow. */
function closureAxis(peak: number, { sums, variances }: Histogram): Axis {
  const top = 1.5 * peak;
  return sums.some((share, bin) => share + Math.sqrt(variances[bin]) > top) ? { ...SHARE, domain: [0, top] } : SHARE;
}

export const closurePlots = ({ closure }: ClassifierResult): Plot[] =>
  closure.map(({ feature, signal, background, reweighted }, index) => ({
    id: index === 0 ? "closure" : `closure-${index + 1}`,
    title: "Closure: the reweighted background should match the signal",
    x: { title: feature },
    y: closureAxis(Math.max(...signal.sums, ...background.sums), reweighted),
    layers: [
      steps(signal, "signal", NAMES.signal),
      steps(background, "background", NAMES.background),
      points(reweighted, "ink", "Background × learned ratio"),
    ],
  }));
