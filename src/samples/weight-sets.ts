// A generator's alternative weights, such as those of scales and PDFs, as factors on an event's weight.
import { compileNumber, compileNumbers } from "../events/expressions/compile.ts";
import { columnsIn, type Formula, partsIn } from "../events/expressions/formula.ts";
import { InputError, unknownName } from "../runtime/errors.ts";
import type { Sample } from "./sample.ts";
import { functionOf, scopeOf } from "./scope.ts";
import type { Selection } from "./selection.ts";
import { isFormatWeight, isWholeWeight, weightingOf } from "./weighting.ts";

/** What all the files of a sample agree on. */
function agreed<Value>({ name, definition }: Sample, what: string, find: (selection: Selection) => Value): Value {
  const [first, ...others] = definition.selections.map(find);
  if (others.every((other) => JSON.stringify(other) === JSON.stringify(first))) return first;
  throw new InputError(`The samples that "${name}" joins differ in ${what}. List them one by one in the likelihood.`);
}

/** The weights of one `<weightgroup>` of an LHE header, as expressions, in the file's order. */
export const weightGroup = (sample: Sample, group: string): string[] =>
  agreed(sample, `the weights of group "${group}"`, (selection) => {
    const columns = [...selection.dataset.columns.values()];
    const members = columns.filter((column) => column.group === group);
    if (members.length > 0) return members.map(({ name }) => `\`${name}\``);
    if (selection.dataset.origins.length === 0) throw scopeOf(selection).unknown(group);
    const known = [...new Set(columns.flatMap((column) => column.group ?? []))];
    const remedy = known.length > 0 ? "" : " Only LHE files have groups: give a list column or a list of weights.";
    throw unknownName(`Sample "${sample.name}" has no weight group "${group}".${remedy}`, group, known);
  });

/** An expression for one weight or a list of them, divided by the nominal weight if they stand in its place. */
export const asFactors = (sample: Sample, expression: string): string =>
  agreed(sample, `the nominal weight that "${expression}" belongs to`, (selection) => {
    const { weighting, dataset } = selection;
    const ofFormat = weightingOf({ ...selection, defined: new Map() });
    const own = ofFormat.generator ? ofFormat : weighting;
    const isWhole = isWholeWeight(compileNumbers(expression, scopeOf(selection)), own, dataset);
    return isWhole && own.generator ? `(${expression}) / (${own.generator.expression})` : expression;
  });

/** What ntuples call the weights of scales, PDFs and showers. */
const THEORY_NAME = /^(?=.*(scale|pdf|mu_?[rf]|^ps|lhe|qcd|replica))(?=.*(weight|wgt|(^|_)w($|_)))/i;

const EXTREME = /^(min|max)(imum)?$/;

/** Whether a formula picks, for each event, the largest or the smallest of its alternative weights. */
function takesExtreme(formula: Formula, { dataset }: Selection): boolean {
  const readsWeights = (part: Formula): boolean =>
    columnsIn([part]).some((name) => THEORY_NAME.test(name) || isFormatWeight(name, dataset));
  return partsIn([formula]).some((part) => {
    if (part.kind !== "call" || !EXTREME.test(functionOf(part) ?? "")) return false;
    // A weight that is held to a bound, as in min(PSWeight[0], 10), is no extreme of several.
    return part.args.length === 1 ? readsWeights(part.args[0]) : part.args.filter(readsWeights).length > 1;
  });
}

/** Throws an InputError for a factor that should be an envelope of templates. */
export function requireOneVariation({ definition }: Sample, factor: string): void {
  for (const selection of definition.selections) {
    const formula = compileNumbers(factor, scopeOf(selection));
    if (formula.type.list && formula.type.of === "number") {
      throw new InputError(
        `"${factor}" gives a list for each event, and a factor is one number. For a list of alternative weights, ` +
          `write "envelope: ${factor}", or "replicas" or "hessian" for PDFs. For scale factors, use prod(…).`,
      );
    }
    if (!takesExtreme(compileNumber(factor, scopeOf(selection)), selection)) continue;
    throw new InputError(
      `"${factor}" picks another weight for each event, which no choice of scales does, and overstates the error. ` +
        'Give the weights to "envelope" in place of "factor", as in "envelope: LHEScaleWeight".',
    );
  }
}
