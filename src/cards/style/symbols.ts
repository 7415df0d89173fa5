const pairs = (keys: readonly string[], values: string): Map<string, string> =>
  new Map(keys.map((key, index) => [key, [...values][index]]));

/** By their names in TeX. */
export const GREEK_LETTERS = pairs(
  [
    ..."alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon".split(" "),
    ..."phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(" "),
  ],
  "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
);

export const SUPERSCRIPT_SIGNS = pairs([..."0123456789+-"], "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻");
export const SUBSCRIPT_DIGITS = pairs([..."0123456789"], "₀₁₂₃₄₅₆₇₈₉");

const COMMANDS = new Map([...GREEK_LETTERS, ...pairs(["to", "times", "pm", "ell", "sqrt", "prime"], "→×±ℓ√′")]);

export const inSigns = (text: string, signs: Map<string, string>): string =>
  [...text].map((sign) => signs.get(sign) ?? sign).join("");

/** Turns the TeX that people type in labels, such as `\mu^+` or `fb^{-1}`, into Unicode. */
export const fromTex = (text: string): string =>
  text
    .replace(/\\sqrt\{(\w+)\}/g, "√$1")
    .replace(/\\([A-Za-z]+)/g, (command, name: string) => COMMANDS.get(name) ?? command)
    .replace(/\^(?:\{([-+\d]+)\}|(-?\d+|[-+]))/g, (_match, braced, bare) => inSigns(braced ?? bare, SUPERSCRIPT_SIGNS))
    .replace(/_\{(\d+)\}/g, (_match, digits) => inSigns(digits, SUBSCRIPT_DIGITS));
