import * as z from "zod";
import { sum } from "../../numerics/vectors.ts";
import { commonStart, commonSteps, cutflowOf, type ProcessCutflow } from "../../samples/cutflow.ts";
import { emptiedProcesses, emptiedWarning } from "../../samples/emptied.ts";
import { requireSeparateSamples } from "../../samples/overlap.ts";
import type { Count } from "../../samples/result.ts";
import { byProcess, type Sample } from "../../samples/sample.ts";
import { defineCard } from "../card.ts";
import { oneOrMany, reference } from "../fields.ts";
import { type CutflowResult, reportCutflow } from "./report.ts";

const schema = z.strictObject({
  background: oneOrMany(reference("sample"))
    .default([])
    .describe("Samples that get a column each, and one for their sum. A single sample is shown by its processes."),
  signal: oneOrMany(reference("sample")).default([]).describe("Samples that get a column each."),
  observed: reference("sample").optional().describe("Data, in the last column."),
});

const totalOf = (processes: ProcessCutflow[]): Count[] =>
  processes[0].counts.map((_, step) => {
    const counts = processes.map((process) => process.counts[step]);
    return {
      events: sum(counts.map(({ events }) => events)),
      yield: sum(counts.map((count) => Number(count.yield))),
      yield_error: Math.hypot(...counts.map((count) => Number(count.yield_error))),
    };
  });

export const cutflowCard = defineCard<z.output<typeof schema>, CutflowResult, undefined>({
  kind: "cutflow",
  summary: "One table of the events that each process has left after each cut.",
  example: "cutflow: cuts\nsignal: signal\nbackground: [drell_yan, top]",
  schema,
  sumsInBlocks: true,
  async plan(settings, context) {
    const [backgrounds, signals, observed] = (["background", "signal", "observed"] as const).map((role) =>
      [settings[role] ?? []].flat().map((name) => context.input<Sample>(name)),
    );
    const [background, signal] = [backgrounds, signals].map(byProcess);
    const all = [...background, ...signal, ...observed];
    if (all.length === 0) context.problem([], "Name the samples under signal, background or observed.");
    for (const sample of background) await context.check(["background"], sample.requireNormalised);
    for (const sample of signal) await context.check(["signal"], sample.requireNormalised);
    const twice = all.find((sample, index) => all.indexOf(sample) !== index);
    if (twice) context.problem([], `"${twice.name}" is listed twice. Remove one.`);
    if (observed.some(({ normalised }) => !normalised) && all.length > 1 && context.luminosity().scale !== 1) {
      const fault = "Observed data were taken at the luminosity written in the notebook, and cannot follow another.";
      context.problem(["observed"], `${fault} For a projection, leave them out.`);
    }
    const definitions = all.map(({ definition }) => definition);
    const steps = commonSteps(definitions);
    return {
      product: undefined,
      async run(run) {
        await context.at(["background"], () => requireSeparateSamples(background, run));
        const flowsOf = (samples: Sample[]) =>
          Promise.all(samples.map(({ definition }) => cutflowOf(definition, steps, run)));
        const [stack, lines, data] = await Promise.all([background, signal, observed].map(flowsOf));
        const processes = stack.length === 1 && stack[0].parts.length > 1 ? stack[0].parts : stack;
        const byName = (flows: ProcessCutflow[]): Record<string, Count[]> =>
          Object.fromEntries(flows.map(({ name, counts }) => [name, counts]));
        return {
          steps: [await commonStart(definitions, run), ...steps],
          background: byName(processes),
          total_background: processes.length > 0 ? totalOf(processes) : undefined,
          signal: byName(lines),
          observed: data[0]?.counts,
          warnings: (await emptiedProcesses([...background, ...signal], run)).map(emptiedWarning),
        };
      },
    };
  },
  report: reportCutflow,
});
