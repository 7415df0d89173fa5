import type { LimitResult } from "../analysis/inference/limit.ts";
import { formatMeasurement, formatNumber, formatQuantity, formatRows } from "../cards/report.ts";
import { describeValue } from "../cards/scan/geometry.ts";
import { reworded, type TextTable } from "../cards/style/restyle.ts";
import {
  ACCENTS,
  FACES,
  labelSegments,
  plainText,
  SUBSCRIPT_DIGITS,
  SUPERSCRIPT_SIGNS,
  SYMBOLS,
  withoutMacros,
} from "../cards/style/tex.ts";
import type { Outcome } from "../notebook/types.ts";
import { sum } from "../numerics/vectors.ts";
import type { SampleResult } from "../samples/result.ts";
import { type LimitTable, limitTablesOf } from "./limit-table.ts";

const commandsFor = (names: Map<string, string>): Record<string, string> =>
  Object.fromEntries([...names].reverse().map(([name, sign]) => [sign, `\\${name}`]));

const MATH: Record<string, string> = {
  ...commandsFor(SYMBOLS),
  "−": "-",
  "′": "'",
  "°": "^\\circ",
  "<": "<",
  ">": ">",
  "|": "|",
};
const ACCENT_COMMANDS = commandsFor(ACCENTS);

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

/** A run of superscripts, a run of subscripts, a letter with an accent, or any one character. */
const PIECES = /([⁰¹²³⁴-⁹⁺⁻]+)|([₀-₉]+)|(\p{L})([\u0302-\u0304])|./gsu;

function escapeText(text: string): string {
  const plain = (run: string, signs: Map<string, string>): string =>
    [...run].map((sign) => [...signs].find(([, raised]) => raised === sign)?.[0]).join("");
  return text
    .replace(/(?<![\p{L}\d-])-(?=[\d∞])/gu, "−")
    .replace(PIECES, (piece, raised?: string, lowered?: string, letter?: string, accent?: string) => {
      if (raised) return `\\ensuremath{^{${plain(raised, SUPERSCRIPT_SIGNS)}}}`;
      if (lowered) return `\\ensuremath{_{${plain(lowered, SUBSCRIPT_DIGITS)}}}`;
      if (letter && accent) return `\\ensuremath{${ACCENT_COMMANDS[accent]}{${MATH[letter] ?? letter}}}`;
      if (MATH[piece]) return `\\ensuremath{${MATH[piece]}}`;
      return TEXT[piece] ?? piece.replace(/\p{Cc}/u, " ");
    });
}

const KNOWN_COMMANDS = new Set([
  ...SYMBOLS.keys(),
  ...ACCENTS.keys(),
  ...FACES,
  "sqrt",
  "frac",
  "ln",
  "log",
  "cos",
  "sin",
  "tan",
]);

/** Whether a formula only sets signs, with the commands that every LaTeX has, and closes each group that it opens. */
function isSafe(tex: string): boolean {
  const rest = tex.replace(/\\([A-Za-z]+)|\\[,;! _%#&]/g, (command, name?: string) =>
    !name || KNOWN_COMMANDS.has(name) ? "x" : command,
  );
  let depth = 0;
  for (const character of rest) {
    depth += character === "{" ? 1 : character === "}" ? -1 : 0;
    if (depth < 0) return false;
  }
  return depth === 0 && !/[\\%#&$\p{Cc}]|[_^]([_^}]|$)/u.test(rest);
}

/** Text that pdfLaTeX sets as it reads, with its formulae upright as in the figures. It can run no other command. */
export const escapeLatex = (label: string): string =>
  labelSegments(label)
    .map(({ text, tex }) => {
      const formula = withoutMacros(tex ?? "");
      if (tex === undefined || !isSafe(formula)) return escapeText(text);
      const inAscii = formula.replace(/\\text\b/g, "\\textrm").replace(/[^ -~]+/g, (signs) => `{${escapeText(signs)}}`);
      return `\\ensuremath{\\mathrm{${inAscii}}}`;
    })
    .join("");

/** Roughly how many characters, with the gaps between columns, fill a line of an article. */
const LINE = { normal: 60, small: 80 };
const GAP = 1.5;
const LONGEST_UNWRAPPED = 24;

const widthOf = (texts: string[]): number => Math.max(0, ...texts.map((text) => plainText(text).length));

/** A heading on the two lines that make it narrowest. It is never broken within a formula. */
function headingLines(title: string): string[] {
  return [...title.matchAll(/ /g)]
    .map(({ index }) => [title.slice(0, index), title.slice(index + 1)])
    .filter((lines) => lines.map(escapeLatex).join(" ") === escapeLatex(title))
    .reduce((best, lines) => (widthOf(lines) < widthOf(best) ? lines : best), [title]);
}

/**
 * A wide table is set smaller. If it is still too wide, its long headings take two lines, and then its columns of prose
 * share the room that the others leave, though none gets less than its longest word. If even that leaves it too
 * wide, it is set smaller still.
 */
function layoutOf(columns: string[], rows: string[][]): { size?: string; alignment: string; headings: string[][] } {
  const cells = columns.map((_, i) => rows.map((row) => row[i] ?? ""));
  const widthsWith = (headings: string[][]): number[] => headings.map((lines, i) => widthOf([...lines, ...cells[i]]));
  const totalOf = (widths: number[]): number => sum(widths) + GAP * widths.length;
  const natural = totalOf(widthsWith(columns.map((title) => [title])));
  const headings = columns.map((title, i) =>
    natural > LINE.small && widthOf([title]) > widthOf(cells[i]) ? headingLines(title) : [title],
  );
  const widths = widthsWith(headings);
  const least = widths.map((width, i) =>
    width > LONGEST_UNWRAPPED ? widthOf([...headings[i], ...cells[i].flatMap((cell) => cell.split(" "))]) : width,
  );
  const share = Math.max(0, LINE.small - totalOf(least)) / (sum(widths) - sum(least));
  const alignments = widths.map((width, i) => {
    if (share >= 1 || least[i] === width) return i === 0 ? "l" : "r";
    return `p{${((least[i] + share * (width - least[i])) / LINE.small).toFixed(2)}\\linewidth}`;
  });
  const size = totalOf(least) > LINE.small ? "scriptsize" : natural > LINE.normal ? "footnotesize" : undefined;
  return { size, alignment: alignments.join(""), headings };
}

function table(caption: string, columns: string[], rows: string[][]): string {
  const { size, alignment, headings } = layoutOf(columns, rows);
  const line = (cells: string[]): string => `    ${cells.map(escapeLatex).join(" & ")} \\\\`;
  const head = [0, 1]
    .map((row) => headings.map((lines) => lines[row] ?? ""))
    .filter((cells, row) => row === 0 || cells.some(Boolean));
  const body = ["    \\hline", ...head.map(line), "    \\hline", ...rows.map(line), "    \\hline"];
  const tabular = [`  \\begin{tabular}{${alignment}}`, ...body, "  \\end{tabular}"];
  return [
    "\\begin{table}",
    "  \\centering\\renewcommand{\\arraystretch}{1.2}",
    `  \\caption{${escapeLatex(caption)}}`,
    ...(size ? [`  \\${size}\\setlength{\\tabcolsep}{3pt}`] : []),
    ...tabular,
    "\\end{table}",
    "",
  ].join("\n");
}

/** A float cannot break across pages, and LaTeX holds at most 52 that it has not placed yet. */
const ROWS_PER_PAGE = 40;
const FLOATS_AT_ONCE = 30;

function pagedTable({ title: caption, columns, rows }: TextTable): string[] {
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_PAGE) }, (_, page) =>
    table(
      page > 0 ? `${caption} (continued)` : caption,
      columns,
      rows.slice(page * ROWS_PER_PAGE, (page + 1) * ROWS_PER_PAGE),
    ),
  );
}

/** The cards that prepare a result. A paper has no table of them, so they are written only where nothing else is. */
const PREPARING = ["classifier", "histogram", "mixture", "morphing", "ratio", "selection"];

function sampleTable(samples: readonly Outcome[]): TextTable {
  const rows = samples.map(({ name, result }) => {
    const { events, cross_section_fb: crossSection, yield: expected, yield_error: error } = result as SampleResult;
    return [
      name,
      formatNumber(events),
      crossSection ? formatNumber(crossSection) : "",
      expected === null ? "" : formatMeasurement(expected, error),
    ];
  });
  const columns = ["Sample", "Events after the cut", "Cross-section [fb]", "Yield"];
  const isFilled = (_: string, column: number): boolean => rows.some((row) => row[column] !== "");
  return { title: "Samples", columns: columns.filter(isFilled), rows: rows.map((row) => row.filter(isFilled)) };
}

/** A scan's own table has its limits on μ. */
function crossSectionTables(name: string, { card, title, parameters, limits }: LimitTable): TextTable[] {
  if (parameters.length === 0 || !limits.some((limit) => limit?.crossSectionFb)) return [];
  const columns: [string, (limit: LimitResult) => number | undefined][] = [
    ["Observed", ({ observed }) => observed],
    ...["−2σ", "−1σ", "Expected", "+1σ", "+2σ"].map((band, i): (typeof columns)[0] => [
      band,
      ({ expected }) => expected[i],
    ]),
    ["Predicted", () => 1],
  ];
  const shown = columns.filter(([, read]) => limits.some((limit) => limit && read(limit) !== undefined));
  const rows = limits.map((limit, point) => [
    ...parameters.map(({ values }) => describeValue(values[point])),
    ...shown.map(([, read]) =>
      formatNumber((limit ? Number(read(limit)) : Number.NaN) * Number(limit?.crossSectionFb), 3),
    ),
  ]);
  const headings = [...parameters.map((parameter) => parameter.title), ...shown.map(([heading]) => heading)];
  return [{ title: `${name}: ${title}s of ${card} on σ × BR [fb]`, columns: headings, rows }];
}

function tablesOf(outcome: Outcome): TextTable[] {
  const { name, kind, report } = outcome;
  const numbers =
    kind === "sample" ? [] : report.quantities.map((quantity) => [quantity.label, formatQuantity(quantity)]);
  return [
    { title: `${name}: ${report.headline}`, columns: ["Quantity", "Value"], rows: numbers },
    ...report.tables
      .filter(({ isDiagnostic }) => !isDiagnostic)
      .map((own) => ({ title: `${name}: ${own.title}`, columns: own.columns, rows: formatRows(own) })),
    ...limitTablesOf(outcome).flatMap((limits) => crossSectionTables(name, limits)),
  ];
}

/** The tables of a paper, in the words of its figures and ready for \input. They need no package. */
export function toLatex(outcomes: readonly Outcome[]): string {
  const hasResults = outcomes.some(({ kind }) => ![...PREPARING, "sample", "style"].includes(kind));
  const tables = [
    sampleTable(outcomes.filter(({ kind }) => kind === "sample")),
    ...outcomes.filter(({ kind }) => !(hasResults && PREPARING.includes(kind))).flatMap(tablesOf),
  ].flatMap((own) => pagedTable(reworded(own, outcomes[0]?.report.wording)));
  return tables.map((text, index) => ((index + 1) % FLOATS_AT_ONCE === 0 ? `${text}\\clearpage\n` : text)).join("\n");
}
