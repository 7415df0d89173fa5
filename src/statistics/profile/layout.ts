import { sum } from "../../numerics/vectors.ts";
import { requireWithinLimit } from "../../runtime/limits.ts";
import {
  type BinnedModel,
  binCountOf,
  type Channel,
  isBinModifier,
  type Modifier,
  settingsOf,
  type Template,
  totalYields,
} from "../model.ts";

/**
 * An auxiliary measurement of a parameter θ: a Gaussian of mean θ and width `scale`, or a Poisson count of mean
 * θ × `scale`. A data vector holds the counts of all bins, and then these; `datum` is the place in it.
 */
export interface Constraint {
  datum: number;
  gaussian: boolean;
  scale: number;
  observed: number;
}

export interface Parameter {
  name: string;
  initial: number;
  lower: number;
  upper: number;
  constraint?: Constraint;
}

/** A constrained factor within one bin. It is solved for there, and the minimiser never sees it. */
export interface BinFactor extends Constraint {
  name: string;
}

export interface PlacedTemplate {
  template: Template;
  firstBin: number;
  /** Where each bin's yield is added: at the datum of its bin factor, or else at the bin itself. */
  slots: Int32Array;
  /** The parameter of each modifier; for one that acts bin by bin, that of each bin, or −1. */
  parameters: (number | Int32Array)[];
}

/** The place of the signal strength among the parameters. */
export const MU = 0;

type Prior = Omit<Constraint, "datum">;

/** A `shapesys` or `staterror` is placed either as bin factors or as parameters. */
interface BinPlaces {
  slots?: Int32Array;
  parameters: Int32Array;
}

/** Numbers a model's parameters and data. */
export class ParameterLayout {
  readonly binCount: number;
  readonly parameters: Parameter[] = [];
  readonly constraints: Constraint[] = [];
  readonly binFactors: BinFactor[][];
  readonly templates: PlacedTemplate[] = [];
  readonly #model: BinnedModel;
  readonly #indexOf = new Map<string, number>();

  constructor(model: BinnedModel) {
    this.#model = model;
    this.binCount = model.channels.reduce((bins, channel) => bins + binCountOf(channel), 0);
    this.binFactors = Array.from({ length: this.binCount }, () => []);
    this.#indexOf.set(JSON.stringify([model.pois[0]]), MU);
    this.parameters.push({ name: model.pois[0], initial: 1, lower: 0, upper: Infinity });
    let firstBin = 0;
    for (const channel of model.channels) {
      this.#placeChannel(channel, firstBin);
      firstBin += binCountOf(channel);
    }
    const remedy = "Prune the systematics that have no effect, or merge bins that have a free factor each.";
    requireWithinLimit(this.parameters.length, "fitParameters", "fitted parameters", remedy);
  }

  get dataSize(): number {
    return this.binCount + this.constraints.length;
  }

  #placeChannel(channel: Channel, firstBin: number): void {
    const bins = Int32Array.from({ length: binCountOf(channel) }, (_, bin) => bin);
    const placed = new Map<string, BinPlaces>();
    for (const template of channel.templates) {
      let slots: Int32Array = bins.map((bin) => firstBin + bin);
      const parameters = template.modifiers.map((modifier) => {
        if (modifier.type === "shapefactor") return bins.map((bin) => this.#parameterOf(modifier, bin));
        if (!isBinModifier(modifier)) return this.#parameterOf(modifier);
        const place = placed.get(modifier.name) ?? this.#placeBinModifier(modifier, channel, firstBin);
        placed.set(modifier.name, place);
        slots = place.slots ?? slots;
        return place.parameters;
      });
      this.templates.push({ template, firstBin, slots, parameters });
    }
  }

  #placeBinModifier(modifier: Modifier, channel: Channel, firstBin: number): BinPlaces {
    const { name } = modifier;
    const offset = firstFactorIn(this.#model, channel, name);
    const priors = binPriors(this.#model, channel, modifier);
    const { bounds, fixed } = settingsOf(this.#model, name);
    // Only one factor of a template can be solved within its bin, and that one must be free to take any value.
    const comesSecond = channel.templates.some(
      ({ modifiers }) => modifiers.filter(isBinModifier).findLastIndex((each) => each.name === name) > 0,
    );
    if (bounds || fixed || comesSecond) {
      const place = (prior: Prior | undefined, bin: number): number =>
        prior ? this.#parameterOf(modifier, offset + bin, prior) : -1;
      return { parameters: Int32Array.from(priors, place) };
    }
    const slots = Int32Array.from(priors, (prior, bin) => {
      if (!prior) return firstBin + bin;
      const factor = { ...this.#constrain(prior), name: `${name}[${offset + bin}]` };
      this.binFactors[firstBin + bin].push(factor);
      return factor.datum;
    });
    return { slots, parameters: new Int32Array() };
  }

  #constrain({ gaussian, scale, observed }: Prior): Constraint {
    const constraint = { datum: this.dataSize, gaussian, scale, observed };
    this.constraints.push(constraint);
    return constraint;
  }

  #parameterOf({ name, type }: Modifier, bin?: number, binPrior?: Prior): number {
    const key = JSON.stringify(bin === undefined ? [name] : [name, bin]);
    const known = this.#indexOf.get(key);
    if (known !== undefined) return known;
    const { inits, bounds, auxdata, sigmas, fixed } = settingsOf(this.#model, name);
    const isShift = type === "normsys" || type === "histosys";
    const centre = (type === "lumi" ? auxdata?.[0] : undefined) ?? (isShift ? 0 : 1);
    const initial = inits?.[bin ?? 0] ?? centre;
    const [lower, upper] = fixed ? [initial, initial] : (bounds?.[bin ?? 0] ?? [isShift ? -Infinity : 0, Infinity]);
    const gaussianPrior = { gaussian: true, scale: sigmas?.[0] ?? 1, observed: auxdata?.[0] ?? centre };
    const prior = isShift || type === "lumi" ? gaussianPrior : binPrior;
    this.#indexOf.set(key, this.parameters.length);
    this.parameters.push({
      name: bin === undefined ? name : `${name}[${bin}]`,
      initial: Math.min(upper, Math.max(lower, initial)),
      lower,
      upper,
      constraint: prior && lower < upper ? this.#constrain(prior) : undefined,
    });
    return this.parameters.length - 1;
  }
}

/** The factors of a name that several channels share are numbered on, in the order of the channels' names as in pyhf. */
export function firstFactorIn({ channels }: BinnedModel, channel: Channel, name: string): number {
  const isEarlier = (other: Channel, index: number): boolean =>
    other.name === channel.name ? index < channels.indexOf(channel) : other.name < channel.name;
  const hasName = ({ modifiers }: Template): boolean => modifiers.some((modifier) => modifier.name === name);
  return sum(
    channels.filter((other, index) => isEarlier(other, index) && other.templates.some(hasName)).map(binCountOf),
  );
}

/** The constraint on a `shapesys` or `staterror` in each bin of a channel. A bin with no yield or error has none. */
export function binPriors(model: BinnedModel, channel: Channel, { name, type }: Modifier): (Prior | undefined)[] {
  const offset = firstFactorIn(model, channel, name);
  const { auxdata, sigmas, factors } = settingsOf(model, name);
  const errors = channel.templates
    .flatMap(({ modifiers }) => modifiers.filter(isBinModifier))
    .filter((modifier) => modifier.name === name);
  const yields = totalYields(channel, ({ modifiers }) => modifiers.some((modifier) => modifier.name === name));
  return yields.map((total, bin) => {
    const relative = Math.hypot(...errors.map((modifier) => modifier.errors[bin])) / total;
    if (!(total > 0 && relative > 0)) return undefined;
    const at = offset + bin;
    if (type === "staterror") return { gaussian: true, scale: sigmas?.[at] || relative, observed: auxdata?.[at] ?? 1 };
    const count = relative ** -2;
    return { gaussian: false, scale: factors?.[at] || count, observed: auxdata?.[at] ?? count };
  });
}
