// A morphing has dozens of templates and few parameters. Its fits are many times quicker if all the templates and their
// variations are rows of one matrix, which a kernel sums, and only the factors on those rows are computed here.
import { dot } from "../../numerics/vectors.ts";
import { monomialsOf } from "../../ratios/morphing/polynomial.ts";
import { MemoryLayout, type MemoryRegion } from "../../runtime/kernels.ts";
import type { KernelMemory } from "../kernel-memory.ts";
import { type BinnedModel, type Channel, coefficientOf } from "../model.ts";
import { bend, bendSlope } from "../profile/bend.ts";
import type { FitObjective } from "../profile/fitter.ts";
import { Interpolation } from "../profile/interpolation.ts";
import type { PlacedTemplate } from "../profile/layout.ts";
import type { NegativeLogLikelihood } from "../profile/likelihood.ts";
import { SharedCoefficients } from "../profile/prediction.ts";
import { FusedChannel, fitMemory } from "./fused-channel.ts";

/** The templates that have the same factors but for their coefficient. */
class TemplateGroup {
  /** The place of its rate among those of the groups. */
  readonly index: number;
  /** The parameters that are factors on it. */
  readonly factors: number[];
  readonly coefficients?: SharedCoefficients;
  /** The product of its rate and factors, and the slope of that in each factor. */
  product = 1;
  readonly slopes: Float64Array;
  /** The slope of −ln L in each coefficient times the product. Without coefficients there is one, which is 1. */
  readonly byScale: Float64Array;
  readonly values: Float64Array;

  constructor(index: number, factors: number[], coefficients?: SharedCoefficients) {
    this.index = index;
    this.factors = factors;
    this.coefficients = coefficients;
    this.slopes = new Float64Array(factors.length);
    this.values = coefficients?.values ?? Float64Array.of(1);
    this.byScale = new Float64Array(this.values.length);
  }

  update(x: Float64Array, { rates }: Interpolation): void {
    const { factors, slopes } = this;
    this.coefficients?.update(x);
    let before = rates[this.index];
    for (let k = 0; k < factors.length; k++) {
      slopes[k] = before;
      before *= x[factors[k]];
    }
    for (let k = factors.length - 1, after = 1; k >= 0; after *= x[factors[k--]]) slopes[k] *= after;
    this.product = before;
  }

  /** The rate's part is left in the weights of the interpolation. */
  addGradient(gradient: Float64Array, { rateWeights }: Interpolation): void {
    const { factors, coefficients, byScale } = this;
    const byProduct = dot(byScale, this.values);
    rateWeights[this.index] = byProduct * this.product;
    for (let k = 0; k < factors.length; k++) gradient[factors[k]] += byProduct * this.slopes[k];
    if (!coefficients) return;
    const { parameters, slopes } = coefficients;
    for (let k = 0; k < parameters.length; k++) gradient[parameters[k]] += this.product * dot(slopes[k], byScale);
  }

  /** Writes the derivative of each scale by one parameter to `byScale`, given that of ln(rate). */
  differentiate(parameter: number, ofLogRate: number): void {
    const { factors, coefficients, byScale, values } = this;
    let ofProduct = this.product * ofLogRate;
    for (let k = 0; k < factors.length; k++) if (factors[k] === parameter) ofProduct += this.slopes[k];
    const own = coefficients?.slopes[coefficients.parameters.indexOf(parameter)];
    for (let at = 0; at < values.length; at++)
      byScale[at] = ofProduct * values[at] + (own ? this.product * own[at] : 0);
  }
}

interface FusedTemplate {
  group: TemplateGroup;
  /** Of its coefficient. */
  index: number;
  /** That of its yields. The odd and the even part of each variation follow, whose parameters are `shifts`. */
  row: number;
  shifts: number[];
  scale: number;
  /** What its scale is a product of. */
  factors: string[];
}

interface Part {
  channel: FusedChannel;
  templates: FusedTemplate[];
  firstTemplate: number;
  /** For each row of the variances, two templates whose scales multiply it. */
  pairs: FusedTemplate[];
  firstBin: number;
  firstShift: number;
}

const WHOLE_MODIFIERS = ["coefficient", "histosys", "normsys", "normfactor", "lumi"];

/** The value, gradient and curvature of a `NegativeLogLikelihood`, whose displaced templates it follows. */
export class FusedLikelihood implements FitObjective {
  data: Float64Array;
  readonly #likelihood: NegativeLogLikelihood;
  /** Beyond all its rows. */
  readonly #end: MemoryRegion<"f64">;
  #memory?: KernelMemory<unknown>;
  readonly #groups: TemplateGroup[];
  /** The rate of each group, and a row for each with the gradient of its logarithm. */
  readonly #rates: Interpolation;
  readonly #logRateSlopes: Float64Array;
  readonly #evenSlopes: Float64Array;
  readonly #parts: Part[];
  /** bend(α) of each parameter, and its slope. */
  readonly #bends: Float64Array;
  readonly #bendSlopes: Float64Array;
  #displacements = 0;
  #isProjected = false;

  /** It takes models with coefficients, unless some modifier has a parameter for each bin. */
  static suits({ channels, parameterisations = {} }: BinnedModel): boolean {
    const modifiers = channels.flatMap(({ templates }) => templates.flatMap((template) => template.modifiers));
    return Object.keys(parameterisations).length > 0 && modifiers.every(({ type }) => WHOLE_MODIFIERS.includes(type));
  }

  constructor(model: BinnedModel, likelihood: NegativeLogLikelihood) {
    const { layout } = likelihood;
    this.#likelihood = likelihood;
    this.data = likelihood.data;
    this.#bends = new Float64Array(layout.parameters.length);
    this.#bendSlopes = this.#bends.slice();
    this.#evenSlopes = this.#bends.slice();
    const groups = new Map<string, TemplateGroup>();
    const rated: PlacedTemplate[] = [];
    const factorsOf = coefficientFactors(model);
    const memory = new MemoryLayout();
    let firstTemplate = 0;
    this.#parts = model.channels.map((channel) => {
      const placed = layout.templates.slice(firstTemplate, firstTemplate + channel.templates.length);
      const rows: ArrayLike<number>[] = [];
      const templates = placed.map((own): FusedTemplate => {
        const { name, index = 0 } = coefficientOf(own.template) ?? {};
        const scalings = scalingsOf(own);
        const key = JSON.stringify([name, scalings]);
        const parameterisation = name === undefined ? undefined : model.parameterisations?.[name];
        const group =
          groups.get(key) ??
          new TemplateGroup(
            groups.size,
            scalings.flatMap(({ parameter, variation }) => (variation ? [] : [parameter])),
            parameterisation && new SharedCoefficients(parameterisation, layout),
          );
        groups.set(key, group);
        rated[group.index] ??= ratesAlone(own, group.index);
        const row = rows.length;
        const factors = [key, ...(name === undefined ? [] : factorsOf(name, index))];
        return { group, index, row, shifts: addRows(rows, own), scale: 0, factors };
      });
      const variances = varianceRows(channel, templates);
      const part = {
        channel: new FusedChannel(
          memory,
          rows,
          variances.map(({ row }) => row),
          layout.parameters.length,
        ),
        templates,
        firstTemplate,
        pairs: variances.flatMap(({ pair }) => pair),
        firstBin: placed[0].firstBin,
        firstShift: layout.covariances.find((own) => own.firstTemplate === firstTemplate)?.slots[0] ?? -1,
      };
      firstTemplate += templates.length;
      return part;
    });
    this.#groups = [...groups.values()];
    this.#rates = new Interpolation({ parameters: layout.parameters, templates: rated, binCount: rated.length });
    this.#rates.byLogRate.fill(1);
    this.#logRateSlopes = new Float64Array(rated.length * this.#rates.rowLength);
    this.#end = memory.reserve("f64", 0);
  }

  value(x: Float64Array, gradient?: Float64Array): number {
    this.#load();
    const bends = this.#bends;
    this.#rates.update(x);
    for (const group of this.#groups) group.update(x, this.#rates);
    for (let at = 0; at < x.length; at++) {
      bends[at] = bend(x[at]);
      this.#bendSlopes[at] = bendSlope(x[at]);
    }
    let total = 0;
    for (const { channel, templates, pairs, firstBin, firstShift } of this.#parts) {
      const { factors } = channel.yields;
      for (const template of templates) {
        const { group, index, row, shifts } = template;
        const scale = group.product * group.values[index];
        template.scale = factors[row] = scale;
        for (let k = 0; k < shifts.length; k++) {
          factors[row + 2 * k + 1] = scale * x[shifts[k]];
          factors[row + 2 * k + 2] = scale * bends[shifts[k]];
        }
      }
      const products = channel.variances.factors;
      for (let at = 0; at < pairs.length; at += 2) products[at >> 1] = pairs[at].scale * pairs[at + 1].scale;
      channel.setData(this.data, firstBin, firstShift);
      total += channel.solve();
    }
    this.#isProjected = false;
    if (gradient) this.#writeGradient(x, gradient);
    total += this.#likelihood.constraintTerms(x, this.data, gradient);
    return Number.isNaN(total) ? Infinity : total;
  }

  curvature(x: Float64Array, matrix: Float64Array): void {
    const { rowLength } = this.#rates;
    const logRateSlopes = this.#logRateSlopes.fill(0);
    this.#rates.addJacobian(logRateSlopes);
    for (const { channel, templates } of this.#parts) {
      const { factors } = channel.yields;
      channel.addCurvature(matrix, x.length, (parameter) => {
        for (const group of this.#groups)
          group.differentiate(parameter, logRateSlopes[group.index * rowLength + parameter]);
        for (const { group, index, row, shifts, scale } of templates) {
          const slope = group.byScale[index];
          factors[row] = slope;
          for (let k = 0; k < shifts.length; k++) {
            const [shift, own] = [shifts[k], shifts[k] === parameter ? scale : 0];
            factors[row + 2 * k + 1] = slope * x[shift] + own;
            factors[row + 2 * k + 2] = slope * this.#bends[shift] + own * this.#bendSlopes[shift];
          }
        }
      });
    }
    this.#likelihood.addPriorCurvature(x, this.data, this.evenSlopes(x), matrix);
  }

  evenSlopes(x: Float64Array): Float64Array {
    const evenSlopes = this.#evenSlopes.fill(0);
    if (this.#likelihood.interpolation.isSymmetric) return evenSlopes;
    const rateWeights = this.#rates.rateWeights.fill(0);
    this.#project();
    for (const { channel, templates, pairs } of this.#parts) {
      const { slopes } = channel.yields;
      for (const { group, row, shifts, scale } of templates) {
        let total = slopes[row];
        for (let k = 0; k < shifts.length; k++) {
          evenSlopes[shifts[k]] += scale * slopes[row + 2 * k + 2];
          total += x[shifts[k]] * slopes[row + 2 * k + 1] + this.#bends[shifts[k]] * slopes[row + 2 * k + 2];
        }
        rateWeights[group.index] += scale * total;
      }
      for (let at = 0; at < pairs.length; at++) {
        rateWeights[pairs[at].group.index] += channel.variances.slopes[at >> 1] * pairs[at].scale * pairs[at ^ 1].scale;
      }
    }
    this.#rates.addEvenSlopes(evenSlopes);
    return evenSlopes;
  }

  #project(): void {
    if (!this.#isProjected) for (const { channel } of this.#parts) channel.project();
    this.#isProjected = true;
  }

  #writeGradient(x: Float64Array, gradient: Float64Array): void {
    this.#project();
    gradient.fill(0);
    for (const { byScale } of this.#groups) byScale.fill(0);
    for (const { channel, templates, pairs } of this.#parts) {
      const { slopes } = channel.yields;
      for (const { group, index, row, shifts, scale } of templates) {
        let total = slopes[row];
        for (let k = 0; k < shifts.length; k++) {
          const shift = shifts[k];
          const odd = slopes[row + 2 * k + 1];
          const even = slopes[row + 2 * k + 2];
          total += x[shift] * odd + this.#bends[shift] * even;
          gradient[shift] += scale * (odd + this.#bendSlopes[shift] * even);
        }
        group.byScale[index] += total;
      }
      const byProduct = channel.variances.slopes;
      for (let at = 0; at < pairs.length; at += 2) {
        const first = pairs[at];
        const second = pairs[at + 1];
        first.group.byScale[first.index] += byProduct[at >> 1] * second.scale;
        second.group.byScale[second.index] += byProduct[at >> 1] * first.scale;
      }
    }
    for (const group of this.#groups) group.addGradient(gradient, this.#rates);
    this.#rates.addSlopes(gradient);
  }

  #load(): void {
    const { displacements, predictions } = this.#likelihood;
    if (this.#memory?.user !== this) {
      const memory = fitMemory(this.#end);
      for (const { channel } of this.#parts) channel.load(memory);
      memory.user = this;
      this.#memory = memory;
    } else if (displacements === this.#displacements) return;
    this.#displacements = displacements;
    if (displacements === 0) return;
    for (const { channel, templates, firstTemplate } of this.#parts) {
      for (const [at, { row }] of templates.entries())
        channel.yields.displace(row, predictions[firstTemplate + at].offsets);
    }
  }
}

const scalingsOf = ({ template, parameters }: PlacedTemplate) =>
  template.modifiers.flatMap((modifier, at) => {
    if (modifier.type === "coefficient" || modifier.type === "histosys") return [];
    const variation = modifier.type === "normsys" ? { up: modifier.up, down: modifier.down } : undefined;
    return [{ parameter: parameters[at] as number, variation }];
  });

/** A template of one bin that has only the `normsys` modifiers of another. */
function ratesAlone({ template, parameters, slots }: PlacedTemplate, bin: number): PlacedTemplate {
  const isRate = (_: unknown, at: number): boolean => template.modifiers[at].type === "normsys";
  const modifiers = template.modifiers.filter(isRate);
  return {
    template: { ...template, yields: [1], modifiers },
    parameters: parameters.filter(isRate),
    firstBin: bin,
    slots,
  };
}

/** Adds a template's rows, as code 4p weighs them by 1, α and bend(α), and gives the parameters of its variations. */
function addRows(rows: ArrayLike<number>[], { template: { yields, modifiers }, parameters }: PlacedTemplate): number[] {
  rows.push(yields);
  return modifiers.flatMap((modifier, at) => {
    if (modifier.type !== "histosys") return [];
    const { up, down } = modifier;
    rows.push(
      yields.map((_, bin) => (up[bin] - down[bin]) / 2),
      yields.map((own, bin) => (up[bin] + down[bin]) / 2 - own),
    );
    return [parameters[at] as number];
  });
}

/** Gives the parameters whose product a coefficient is or, if it is no such product, a name of its own. */
function coefficientFactors({ parameterisations = {} }: BinnedModel): (name: string, index: number) => string[] {
  const monomials = new Map(Object.entries(parameterisations).map(([name, own]) => [name, monomialsOf(own)]));
  return (name, index) => {
    const terms = monomials.get(name)?.filter(({ column }) => column[index] !== 0) ?? [];
    return terms.length === 1 && terms[0].column[index] === 1
      ? terms[0].factors.map((factor) => JSON.stringify([name, factor]))
      : [JSON.stringify([name, "coefficient", index])];
  };
}

/** Pairs with the same product share a row, as those of a² × b² and ab × ab do: five coefficients need 126, not 231. */
function varianceRows({ covariances = [] }: Channel, templates: FusedTemplate[]) {
  const rows = new Map<string, { pair: FusedTemplate[]; row: Float64Array }>();
  for (const { first, second, values } of covariances) {
    const pair = [templates[first], templates[second]];
    const key = String(pair.flatMap(({ factors }) => factors).sort());
    const { row } = rows.get(key) ?? { row: new Float64Array(values.length) };
    for (let bin = 0; bin < row.length; bin++) row[bin] += (first === second ? 1 : 2) * values[bin];
    rows.set(key, { pair, row });
  }
  return [...rows.values()];
}
