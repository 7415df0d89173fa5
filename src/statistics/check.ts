import { InputError, unknownName } from "../runtime/errors.ts";
import {
  type BinnedModel,
  binCountOf,
  type Channel,
  isBinModifier,
  isSignal,
  type Modifier,
  settingsOf,
  type Template,
  totalYields,
} from "./model.ts";

/** Refuses a model that is no likelihood, naming the template or parameter at fault. Bins are counted from 1. */
export function checkModel(model: BinnedModel): void {
  for (const channel of model.channels) {
    if (channel.templates.length === 0 || binCountOf(channel) === 0) {
      throw new InputError(`Channel "${channel.name}" is empty. Give it a sample with at least one bin.`);
    }
    for (const template of channel.templates) checkTemplate(template, channel);
    const adjustable = channel.templates.filter((template) => isSignal(model, template) || hasFreeFactor(template));
    checkBackground(model, channel, (bin) => adjustable.some(({ yields }) => yields[bin] !== 0));
    checkObserved(model, channel);
  }
  checkParameters(model);
}

const hasFreeFactor = ({ modifiers }: Template): boolean => modifiers.some(({ type }) => type === "normfactor");

function checkList(values: number[], channel: Channel, what: string): void {
  const bins = binCountOf(channel);
  if (values.length !== bins) {
    throw new InputError(`${what} has ${values.length} values, but channel "${channel.name}" has ${bins} bins.`);
  }
  const bin = values.findIndex((value) => !Number.isFinite(value));
  if (bin >= 0) throw new InputError(`${what} is ${values[bin]} in bin ${bin + 1}. It must be a finite number.`);
}

function checkCounts(values: number[], channel: Channel, what: string): void {
  checkList(values, channel, what);
  const bin = values.findIndex((value) => value < 0);
  if (bin >= 0) throw new InputError(`${what} is ${values[bin]} in bin ${bin + 1}. It cannot be negative.`);
}

function checkTemplate(template: Template, channel: Channel): void {
  checkList(template.yields, channel, `The yield of "${template.name}"`);
  for (const modifier of template.modifiers) {
    const what = `"${modifier.name}" on "${template.name}"`;
    if (isBinModifier(modifier)) checkCounts(modifier.errors, channel, `The error ${what}`);
    if (modifier.type === "histosys") {
      checkList(modifier.up, channel, `The upward variation ${what}`);
      checkList(modifier.down, channel, `The downward variation ${what}`);
    }
    if (modifier.type === "normsys" && ![modifier.up, modifier.down].every((by) => by > 0 && by < Infinity)) {
      throw new InputError(
        `The variation ${what} multiplies its yield by ${modifier.up} and ${modifier.down}. Both must be above zero.`,
      );
    }
  }
}

/** Refuses the first bin whose background is negative, unless it is `exempt`. */
function checkBackground(model: BinnedModel, channel: Channel, exempt: (bin: number) => boolean): void {
  const isBackground = (template: Template): boolean => !isSignal(model, template);
  const bin = totalYields(channel, isBackground).findIndex((total, at) => total < 0 && !exempt(at));
  if (bin < 0) return;
  const culprit = channel.templates.find((template) => isBackground(template) && template.yields[bin] < 0);
  throw new InputError(
    `"${culprit?.name}" makes the background negative in bin ${bin + 1} of "${channel.name}". ` +
      "Merge that bin with a neighbour, or simulate more events.",
  );
}

/** A fit can make up for a negative background with its other templates. A search must be able to do without signal. */
export function checkBackgrounds(model: BinnedModel): void {
  for (const channel of model.channels) checkBackground(model, channel, () => false);
}

function checkObserved(model: BinnedModel, channel: Channel): void {
  const { observed, name, templates } = channel;
  if (!observed) {
    const other = model.channels.find((each) => each.observed);
    if (!other) return;
    throw new InputError(`"${other.name}" has observed data and "${name}" has none. Give data to all or to none.`);
  }
  checkCounts(observed, channel, `The observed count of "${name}"`);
  const bin = observed.findIndex((count, at) => count > 0 && templates.every(({ yields }) => yields[at] <= 0));
  if (bin < 0 || channel.covariances) return;
  throw new InputError(
    `Bin ${bin + 1} of "${name}" has observed events, but neither signal nor background is expected there. ` +
      "Add the missing background, or merge that bin with a neighbour.",
  );
}

/** Modifiers may share a name if they have the same kind of parameter. */
function parameterKind(modifier: Modifier, channel: Channel): string {
  if (modifier.type === "normsys" || modifier.type === "histosys") return "normsys or histosys";
  return modifier.type === "shapefactor" ? `shapefactor of ${binCountOf(channel)} bins` : modifier.type;
}

function checkParameters(model: BinnedModel): void {
  const kinds = new Map<string, string>();
  for (const channel of model.channels) {
    for (const modifier of channel.templates.flatMap(({ modifiers }) => modifiers)) {
      if (modifier.type === "coefficient") continue;
      const kind = parameterKind(modifier, channel);
      const earlier = kinds.get(modifier.name) ?? kind;
      if (earlier !== kind) {
        throw new InputError(`"${modifier.name}" names both a ${earlier} and a ${kind}. Rename one of them.`);
      }
      kinds.set(modifier.name, kind);
    }
  }
  const inExpressions = Object.values(model.parameterisations ?? {}).flatMap(({ parameters }) => parameters);
  for (const poi of model.pois) {
    if (kinds.get(poi) === "normfactor" || (!kinds.has(poi) && inExpressions.includes(poi))) continue;
    if (inExpressions.includes(poi))
      throw new InputError(`"${poi}" names both a free parameter and a systematic. Rename one.`);
    const normfactors = [...kinds].filter(([, kind]) => kind === "normfactor").map(([name]) => name);
    throw unknownName(`The signal strength "${poi}" is not a normfactor of any sample.`, poi, normfactors);
  }
  for (const [name, kind] of kinds) {
    const { sigmas, bounds, fixed } = settingsOf(model, name);
    if (kind === "lumi" && !fixed && !(sigmas && sigmas[0] > 0)) {
      throw new InputError(`The luminosity "${name}" has no width. Give it "sigmas" in the measurement's parameters.`);
    }
    if (bounds?.some(([lower, upper]) => lower > upper)) {
      throw new InputError(`A lower bound of "${name}" is above its upper bound. Swap them.`);
    }
  }
}
