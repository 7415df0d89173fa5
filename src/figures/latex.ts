import { formatQuantity } from "../cards/report.ts";
import { GREEK_LETTERS, SUBSCRIPT_DIGITS, SUPERSCRIPT_SIGNS } from "../cards/style/symbols.ts";
import type { Outcome } from "../notebook/types.ts";
import { formatCell } from "./text.ts";

const MATH: Record<string, string> = {
  "±": "\\pm",
  "×": "\\times",
  "−": "-",
  "≥": "\\geq",
  "≤": "\\leq",
  "≈": "\\approx",
  "→": "\\to",
  "∞": "\\infty",
  "√": "\\surd",
  "′": "'",
  ℓ: "\\ell",
  "·": "\\cdot",
  "<": "<",
  ">": ">",
  "|": "|",
  "⟨": "\\langle",
  "⟩": "\\rangle",
  ...Object.fromEntries([...GREEK_LETTERS].map(([name, letter]) => [letter, `\\${name}`])),
};

const TEXT: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  '"': "''",
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
  ...Object.fromEntries([..."#$%&_{}"].map((mark) => [mark, `\\${mark}`])),
};

const ACCENTS: Record<string, string> = { "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar" };

/** A run of superscripts, a run of subscripts, a letter with an accent, or any one character. */
const PIECES = /([⁰¹²³⁴-⁹⁺⁻]+)|([₀-₉]+)|(\p{L})([\u0302-\u0304])|./gsu;

/** Text that pdfLaTeX sets as it reads, and that can run no command. */
export function escapeLatex(text: string): string {
  const plain = (run: string, signs: Map<string, string>): string =>
    [...run].map((sign) => [...signs].find(([, raised]) => raised === sign)?.[0]).join("");
  return text.replace(PIECES, (piece, raised?: string, lowered?: string, letter?: string, accent?: string) => {
    if (raised) return `\\ensuremath{^{${plain(raised, SUPERSCRIPT_SIGNS)}}}`;
    if (lowered) return `\\ensuremath{_{${plain(lowered, SUBSCRIPT_DIGITS)}}}`;
    if (letter && accent) return `\\ensuremath{\\${ACCENTS[accent]}{${MATH[letter] ?? letter}}}`;
    if (MATH[piece]) return `\\ensuremath{${MATH[piece]}}`;
    return TEXT[piece] ?? piece.replace(/\p{Cc}/u, " ");
  });
}

function table(caption: string, columns: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `    ${cells.map(escapeLatex).join(" & ")} \\\\`;
  const body = ["    \\hline", line(columns), "    \\hline", ...rows.map(line), "    \\hline"];
  const tabular = [`  \\begin{tabular}{l${"r".repeat(columns.length - 1)}}`, ...body, "  \\end{tabular}"];
  return [
    "\\begin{table}",
    "  \\centering",
    `  \\caption{${escapeLatex(caption)}}`,
    ...tabular,
    "\\end{table}",
    "",
  ].join("\n");
}

/** Each result's numbers and tables, ready for \input. They need no package. */
export function toLatex(outcomes: readonly Outcome[]): string {
  const tables = outcomes.flatMap(({ name, report }) => {
    const numbers = report.quantities.map((quantity) => [quantity.label, formatQuantity(quantity)]);
    return [
      ...(numbers.length > 0 ? [table(`${name}: ${report.headline}`, ["Quantity", "Value"], numbers)] : []),
      ...report.tables.map(({ title, columns, rows }) =>
        table(
          `${name}: ${title}`,
          columns,
          rows.map((row) => row.map(formatCell)),
        ),
      ),
    ];
  });
  return tables.join("\n");
}
