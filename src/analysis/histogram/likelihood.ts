// A search in the bins of a histogram. It gets the same care as one in a classifier's score, so the two compare fairly.
import { keyOf } from "../../runtime/hash.ts";
import { storedStep, type Unkeyed, unkeyed } from "../../runtime/step.ts";
import type { Work } from "../../runtime/work.ts";
import { crossSectionFbOf } from "../../samples/cross-section.ts";
import { requireSeparateSamples } from "../../samples/overlap.ts";
import type { Sample } from "../../samples/sample.ts";
import type { ByRole, Grid } from "../bins/grid.ts";
import { withEmptiedProcesses } from "../emptied-background.ts";
import type { Likelihood } from "../likelihood.ts";
import { type Region, rescaled } from "../region.ts";
import type { Locate } from "../templates/fill.ts";
import { buildRegion, mergedWarnings } from "../templates/merged-region.ts";
import { dataView, type Process, processesOf, requireYields } from "../templates/processes.ts";
import { orderedRegion } from "../templates/score-region.ts";
import { type Systematic, withFlatSystematics } from "../templates/systematics.ts";
import type { View } from "../templates/views.ts";
import { idleWarnings } from "../warnings.ts";

/** What a `histogram` card gives to a likelihood. */
export interface HistogramSource extends ByRole<Sample[]> {
  of: string;
  label: string;
  log: boolean;
  observed?: Sample;
  overflow: boolean;
  /** The first and the last edge, where the user states them. */
  range?: number[];
  /** Whether the user states the bins. */
  isStated: boolean;
  edges(work: Work): Promise<number[]>;
}

export interface HistogramSearch extends ByRole<Sample[]> {
  name: string;
  histogram: HistogramSource;
  cut?: string;
  systematics: Systematic[];
  observed?: Sample;
  /** Whether the simulation's statistical error is profiled without observed data too. */
  profiled?: boolean;
  at: Locate;
}

interface HistogramProcesses extends ByRole<Process[]> {
  name: string;
  of: string;
  grid: Grid;
  observed?: View;
  at: Unkeyed<Locate>;
}

const histogramRegion = storedStep("analysis/histogram templates", async (given: HistogramProcesses, work: Work) => {
  const { name, of, grid } = given;
  return orderedRegion(given, { variable: of, grid, isTwoSided: true, build: (fine) => buildRegion(name, fine) }, work);
});

/** The likelihood's cut, and that the value lies between the first and the last of these edges. */
function cutWithin({ cut, histogram: { of, overflow } }: HistogramSearch, edges?: number[]): string {
  const [low, high] = overflow || !edges ? ["-inf", "inf"] : [edges[0], edges[edges.length - 1]];
  const conditions = [...(cut === undefined ? [] : [`(${cut}) != 0`]), `(${of}) >= ${low}`, `(${of}) <= ${high}`];
  return conditions.join(" and ");
}

async function regionIn(search: HistogramSearch, work: Work): Promise<Region> {
  const { name, histogram, systematics, profiled, at } = search;
  const simulated = [...search.signal, ...search.background];
  await requireYields(simulated, systematics, work);
  await requireSeparateSamples(search.signal, work);
  await requireSeparateSamples(search.background, work);
  const edges = await histogram.edges(work);
  const cut = cutWithin(search, edges);
  const [signal, background] = [search.signal, search.background].map((all) => processesOf(all, { cut, systematics }));
  const processes = {
    name,
    of: histogram.of,
    grid: { axis: "value" as const, edges, label: histogram.label, log: histogram.log },
    signal: signal.processes,
    background: background.processes,
    observed: search.observed && dataView(search.observed, cut),
    at: unkeyed(at),
  };
  const shapes = await histogramRegion(processes, work);
  const region = withFlatSystematics(
    rescaled(shapes, { signal: signal.unit, background: background.unit }),
    systematics,
  );
  const warnings = [
    ...(histogram.isStated ? mergedWarnings(region, edges.length - 1) : []),
    ...idleWarnings(region, systematics),
  ];
  return withEmptiedProcesses({ ...region, profiled, warnings }, search, work);
}

export function histogramLikelihood(search: HistogramSearch): Likelihood {
  const { name, signal, background, observed, at } = search;
  const cut = cutWithin(search, search.histogram.range);
  const samples = [...signal, ...background, ...(observed ? [observed] : [])].map((sample) => ({
    sample,
    cut,
    isData: sample === observed,
  }));
  return {
    parts: [{ name, eventsKey: keyOf(background.map((sample) => sample.name).sort(), cut), samples }],
    observed: observed !== undefined,
    crossSectionFb: signal.length > 0 ? (work) => crossSectionFbOf(signal, work) : undefined,
    regions: async (work) => [await at(["histogram"], () => regionIn(search, work))],
  };
}
