import { formatQuantity, formatRows } from "../cards/report.ts";
import { SUBSCRIPT_DIGITS, SUPERSCRIPT_SIGNS, SYMBOLS } from "../cards/style/tex.ts";
import type { Outcome } from "../notebook/types.ts";

const MATH: Record<string, string> = {
  "±": "\\pm",
  "×": "\\times",
  "−": "-",
  "∪": "\\cup",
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
  ...Object.fromEntries([...SYMBOLS].reverse().map(([name, letter]) => [letter, `\\${name}`])),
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

/** Roughly how many characters, with the gaps between columns, fill a line of an article. */
const LINE = { normal: 60, small: 80 };
const LONGEST_UNWRAPPED = 24;

/** A wide table is set smaller, and its columns of prose share the room that the others leave. */
function layoutOf(columns: string[], rows: string[][]): { isWide: boolean; alignment: string } {
  const widths = columns.map((title, i) => 2 + Math.max(title.length, ...rows.map((row) => row[i]?.length ?? 0)));
  const total = widths.reduce((sum, width) => sum + width, 0);
  const wraps = (width: number): boolean => total > LINE.small && width > LONGEST_UNWRAPPED;
  const prose = widths.filter(wraps).reduce((sum, width) => sum + width, 0);
  const room = Math.max(0.3, 0.95 - (total - prose) / LINE.small);
  const alignments = widths.map((width, i) => {
    if (wraps(width)) return `p{${((room * width) / prose).toFixed(2)}\\linewidth}`;
    return i === 0 ? "l" : "r";
  });
  return { isWide: total > LINE.normal, alignment: alignments.join("") };
}

function table(caption: string, columns: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `    ${cells.map(escapeLatex).join(" & ")} \\\\`;
  const body = ["    \\hline", line(columns), "    \\hline", ...rows.map(line), "    \\hline"];
  const { isWide, alignment } = layoutOf(columns, rows);
  const tabular = [`  \\begin{tabular}{${alignment}}`, ...body, "  \\end{tabular}"];
  return [
    "\\begin{table}",
    "  \\centering",
    `  \\caption{${escapeLatex(caption)}}`,
    ...(isWide ? ["  \\footnotesize\\setlength{\\tabcolsep}{3pt}"] : []),
    ...tabular,
    "\\end{table}",
    "",
  ].join("\n");
}

/** A float cannot break across pages, and LaTeX holds at most 52 that it has not placed yet. */
const ROWS_PER_PAGE = 40;
const FLOATS_AT_ONCE = 30;

function pagedTable(caption: string, columns: string[], rows: string[][]): string[] {
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_PAGE) }, (_, page) =>
    table(
      page > 0 ? `${caption} (continued)` : caption,
      columns,
      rows.slice(page * ROWS_PER_PAGE, (page + 1) * ROWS_PER_PAGE),
    ),
  );
}

/** Each result's numbers and tables, ready for \input. They need no package. */
export function toLatex(outcomes: readonly Outcome[]): string {
  const tables = outcomes.flatMap(({ name, report }) => {
    const numbers = report.quantities.map((quantity) => [quantity.label, formatQuantity(quantity)]);
    return [
      ...pagedTable(`${name}: ${report.headline}`, ["Quantity", "Value"], numbers),
      ...report.tables.flatMap((one) => pagedTable(`${name}: ${one.title}`, one.columns, formatRows(one))),
    ];
  });
  return tables.map((text, index) => ((index + 1) % FLOATS_AT_ONCE === 0 ? `${text}\\clearpage\n` : text)).join("\n");
}
