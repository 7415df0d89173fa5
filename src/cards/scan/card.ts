import { distinctValues, independentOf } from "../../analysis/scan/slices.ts";
import { InputError, unknownName } from "../../runtime/errors.ts";
import { defineCard, type ParameterValues, type PlanContext, type PointOutcome } from "../card.ts";
import { assemble, type ScanDesign } from "./assemble.ts";
import { type Dimension, dimensionOf } from "./geometry.ts";
import { overlayOf } from "./overlay.ts";
import { pointsOf } from "./points.ts";
import { scanPlots, scanReport } from "./report.ts";
import type { ScanResult } from "./result.ts";
import { type ScanSettings, scanSchema } from "./schema.ts";

/** Fewer values of a second parameter are drawn as one curve each, and not as contours. */
const FEWEST_FOR_CONTOURS = 3;

async function dimensionsOf(
  { along, band }: ScanSettings,
  points: ParameterValues[],
  context: PlanContext,
): Promise<Dimension[]> {
  const scanned = Object.keys(points[0]);
  const countOf = (name: string): number => distinctValues(name, points);
  const requireAmong = (key: string, name: string, known: string[]): Promise<void> =>
    context.at([key], () => {
      if (!known.includes(name))
        throw unknownName(`"${name}" is not a parameter that can serve as ${key} here.`, name, known);
    });
  for (const name of along ?? []) await requireAmong("along", name, scanned);
  const first = along?.[0] ?? scanned.find((name) => name !== band && countOf(name) > 1) ?? scanned[0];
  const others = independentOf([first], points);
  if (band !== undefined) await requireAmong("band", band, others);
  const isPlane =
    !along && !band && others.length > 0 && [first, others[0]].every((name) => countOf(name) >= FEWEST_FOR_CONTOURS);
  const dimensions = (along ?? (isPlane ? [first, others[0]] : [first])).map((name) => dimensionOf(name, points));
  if (dimensions.length === 1 || dimensions.every(({ axis }) => !axis.categories)) return dimensions;
  if (along) context.problem(["along"], "Contours need two parameters that are numbers. Name one to draw curves.");
  return [dimensions[0]];
}

async function designOf(settings: ScanSettings, context: PlanContext): Promise<ScanDesign> {
  const { parameters: notebook, kindOf } = context.scanner;
  const { points: given, warnings } = await pointsOf(settings, context);
  const scanned = [...new Set(given.flatMap(Object.keys))];
  if (scanned.length === 0) throw new InputError("These points set no parameter. Write each as {name: value}.");
  const complete = given.map((point) =>
    Object.fromEntries(scanned.map((name) => [name, point[name] ?? notebook[name]])),
  );
  const dimensions = await context.at([settings.over ? "over" : "points"], () =>
    dimensionsOf(settings, complete, context),
  );
  const overlays: ScanDesign["overlays"] = [];
  for (const [index, overlay] of settings.overlay.entries()) {
    overlays.push(await context.at(["overlay", index], () => overlayOf(overlay, index, dimensions, context)));
  }
  const cards = [...new Set(settings.of)].map((name) => ({ name, kind: kindOf(name) }));
  return { cards, given, complete, notebook, dimensions, band: settings.band, overlays, warnings };
}

/** Whether a point failed, in this scan or in one within it. */
const isPartial = ({ cards, points }: ScanResult): boolean =>
  points.some(
    ({ error, results }) =>
      error !== undefined || cards.some(({ name, kind }) => kind === "scan" && isPartial(results[name] as ScanResult)),
  );

export const scanCard = defineCard({
  kind: "scan",
  summary: "Computes other cards over values of the notebook's parameters, and draws reach curves or contours.",
  example: "scan: reach\nof: mu95\nover: {luminosity: [300 /fb, 1000 /fb, 3000 /fb]}",
  schema: scanSchema,
  isPartial,
  report: scanReport,
  async plan(settings, context) {
    const design = await designOf(settings, context);
    const names = design.cards.map(({ name }) => name);
    const compute = await context.scanner.plan(design.given.map((parameters) => ({ parameters, names })));
    return {
      product: undefined,
      async partial() {
        const outcomes = context.scanner.stored();
        const done = outcomes.filter((outcome) => outcome && "results" in outcome).length;
        if (done === 0) return undefined;
        return { extent: `${done} of ${outcomes.length} points`, plots: scanPlots(assemble(design, outcomes)) };
      },
      async run(run): Promise<ScanResult> {
        const outcomes: PointOutcome[] = [];
        await compute(run, (outcome, index) => {
          outcomes[index] = outcome;
          run.preview(() => scanPlots(assemble(design, outcomes)).slice(0, 1));
        });
        const scan = assemble(design, outcomes);
        if (scan.points.every(({ error }) => error !== undefined))
          throw new InputError(`Every point failed. ${scan.warnings[0]}`);
        const ids = scanPlots(scan).map(({ id }) => id);
        for (const [index, { figure }] of settings.overlay.entries()) {
          if (figure === undefined || ids.includes(figure)) continue;
          await context.at(["overlay", index, "figure"], () =>
            Promise.reject(unknownName(`This scan has no figure "${figure}".`, figure, ids)),
          );
        }
        return scan;
      },
    };
  },
});
