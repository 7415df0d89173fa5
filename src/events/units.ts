import { InputError } from "../runtime/errors.ts";

const FEMTOBARNS_IN = new Map([
  ["zb", 1e-6],
  ["ab", 1e-3],
  ["fb", 1],
  ["pb", 1e3],
  ["nb", 1e6],
  ["ub", 1e9],
  ["µb", 1e9],
  ["μb", 1e9],
  ["mb", 1e12],
  ["b", 1e15],
]);

const AMOUNT_AND_UNIT = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)(.*)$/is;
/** `/fb`, `1/fb`, `ifb`, `invfb`, `fb-1`, `fb^-1`, `fb^{-1}`, `fb**-1` and `fb⁻¹`, with spaces removed. */
const INVERSE_UNIT = /^(?:(?:1?\/|inv|i)(\p{L}?b)|(\p{L}?b)(?:⁻¹|(?:\^|\*\*)?[({]?[-−]1[)}]?))$/u;

function amountAndUnit(text: string): { amount: number; unit: string } {
  const [, amount, unit = ""] = AMOUNT_AND_UNIT.exec(text.trim()) ?? [];
  return { amount: Number(amount), unit: unit.replace(/\s/g, "") };
}

/** Reads `3000 /fb`, `3 /ab`, `139 fb^-1` and the like. */
export function parseLuminosityInvFb(text: string): number {
  const { amount, unit } = amountAndUnit(text);
  const [, before, after] = INVERSE_UNIT.exec(unit) ?? [];
  const femtobarns = FEMTOBARNS_IN.get(before ?? after);
  if (femtobarns === undefined) {
    throw new InputError(`The luminosity "${text}" needs a number and its unit, as in 3000 /fb, 3 /ab or 36 /pb.`);
  }
  if (!(amount > 0 && Number.isFinite(amount))) throw new InputError(`The luminosity "${text}" must be above zero.`);
  return amount / femtobarns;
}

/** Reads `0.5 fb`, `831.8 pb` and the like. */
export function parseCrossSectionFb(text: string): number {
  const { amount, unit } = amountAndUnit(text);
  const femtobarns = FEMTOBARNS_IN.get(unit);
  if (femtobarns === undefined) {
    throw new InputError(`The cross-section "${text}" needs a number and its unit, as in 0.5 fb, 831.8 pb or 2 nb.`);
  }
  if (!(amount > 0 && Number.isFinite(amount))) throw new InputError(`The cross-section "${text}" must be above zero.`);
  return amount * femtobarns;
}
