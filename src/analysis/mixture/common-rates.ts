import { sum } from "../../numerics/vectors.ts";
import type { Channel, Modifier, Template } from "../../statistics/model.ts";

const ENDS = ["up", "down"] as const;

const modifierOf = <Type extends "normsys" | "histosys">({ modifiers }: Template, name: string, type: Type) =>
  modifiers.find((one): one is Extract<Modifier, { type: Type }> => one.name === name && one.type === type);

/**
 * Gives all of a morphing's templates one rate for each variation, that of their sum with these `coefficients`, and
 * leaves the rest to their shapes. The yields at ±1σ stay the same. Between those, rates of their own would each bend
 * differently, which the cancellation of the templates magnifies, and the yields would be no polynomial.
 * A template whose coefficient is undefined is not morphed.
 */
export function withCommonRates(channel: Channel, coefficients: (number | undefined)[]): Channel {
  const members = channel.templates.filter((_, at) => coefficients[at] !== undefined);
  const totals = channel.templates.flatMap(({ yields }, at) =>
    coefficients[at] === undefined ? [] : [coefficients[at] * sum(yields)],
  );
  const rates = new Map<string, number[]>();
  for (const { name } of members[0]?.modifiers ?? []) {
    const common = ENDS.map(
      (end) =>
        sum(members.map((one, at) => totals[at] * (modifierOf(one, name, "normsys")?.[end] ?? Number.NaN))) /
        sum(totals),
    );
    if (common.every((rate) => rate > 0 && rate < Infinity)) rates.set(name, common);
  }
  const withRates = (template: Template): Template => {
    const modifiers = template.modifiers.flatMap((modifier): Modifier[] => {
      const { name } = modifier;
      const common = rates.get(name);
      if (!common) return [modifier];
      if (modifier.type !== "normsys") return [];
      const [up, down] = ENDS.map((end, side) =>
        (modifierOf(template, name, "histosys")?.[end] ?? template.yields).map(
          (value) => (value * modifier[end]) / common[side],
        ),
      );
      return [
        { name, type: "normsys", up: common[0], down: common[1] },
        { name, type: "histosys", up, down },
      ];
    });
    return { ...template, modifiers };
  };
  return { ...channel, templates: channel.templates.map((one) => (members.includes(one) ? withRates(one) : one)) };
}
