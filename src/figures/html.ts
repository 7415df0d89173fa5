import { formatQuantity, formatRows } from "../cards/report.ts";
import { labelSegments, plainText, type Segment, segmentsOf } from "../cards/style/tex.ts";
import { parseCell } from "../notebook/syntax.ts";
import type { Cell } from "../notebook/text.ts";
import type { Outcome } from "../notebook/types.ts";
import { inlineBox, loadLettering, toSvg } from "./images.ts";
import type { Lettering } from "./lettering/lettering.ts";
import { MarkdownIt } from "./markdown.ts";

/** HTML in prose stays text, and no image is fetched. */
const markdown = new MarkdownIt({ html: false }).disable("image");
const { escapeHtml } = markdown.utils;

const STYLE = `
body { font: 16px/1.5 Arimo, Helvetica, Arial, "Liberation Sans", sans-serif;
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; color: #1f1f1f; background: #fff; }
p, li { max-width: 48rem; }
pre { background: #f4f4f4; padding: 0.75rem; overflow-x: auto; font-size: 0.85rem; }
section { border-left: 3px solid #0072b2; padding-left: 1rem; margin: 1.5rem 0; }
table { border-collapse: collapse; margin: 0.75rem 0; font-size: 0.9rem; }
caption, figcaption { text-align: left; font-weight: 600; }
th, td { padding: 0.15rem 1rem 0.15rem 0; text-align: left; border-bottom: 1px solid #ddd; vertical-align: top; }
figure { display: inline-block; margin: 0.5rem 1rem 0.5rem 0; vertical-align: top; max-width: 34rem; }
svg { max-width: 100%; height: auto; }
.formula, .displayed { fill: currentColor; overflow: visible; }
.displayed { display: block; margin: 0.75rem auto; }
.warning { color: #8a4b00; }
footer { color: #555; font-size: 0.85rem; overflow-wrap: anywhere; }`;

const tag = (name: string, text: string): string => `<${name}>${escapeHtml(text)}</${name.split(" ")[0]}>`;

/** A formula as a picture within its line, or as it was written if it cannot be set. */
function inline({ text, tex }: Segment, { typeset }: Lettering): string {
  const isDisplayed = text.startsWith("$$");
  const formula = tex === undefined ? undefined : typeset(isDisplayed ? `\\displaystyle ${tex}` : tex);
  if (!formula) return escapeHtml(text);
  const { viewBox, width, height, lift } = inlineBox(formula);
  const paths = formula.outlines.map((outline) => `<path d="${outline}"/>`).join("");
  const look = `class="${isDisplayed ? "displayed" : "formula"}" style="width:${width};height:${height};vertical-align:${lift}"`;
  return `<svg ${look} viewBox="${viewBox}" role="img" aria-label="${escapeHtml(plainText(text))}">${paths}</svg>`;
}

/** An element whose text may hold TeX. */
async function typesetTag(name: string, label: string): Promise<string> {
  const lettering = await loadLettering([label]);
  return `<${name}>${labelSegments(label)
    .map((segment) => inline(segment, lettering))
    .join("")}</${name}>`;
}

/** Stands for a formula while Markdown is parsed, which would take the formula's underscores and stars for emphasis. */
const STAND_IN = /\ue000(\d+)\ue001/g;
const CODE_SPAN = /((?<!`)(`+)[^`].*?(?<!`)\2(?!`))/gs;

markdown.core.ruler.before("inline", "formulae", ({ tokens, env }) => {
  const { formulae } = env as { formulae: Segment[] };
  const standIn = (segment: Segment): string =>
    segment.tex === undefined ? segment.text : `\ue000${formulae.push(segment) - 1}\ue001`;
  for (const token of tokens.filter(({ type }) => type === "inline")) {
    // Splitting gives the text before a span of code, the span, and its backticks.
    const parts = token.content.replace(/[\ue000\ue001]/g, "").split(CODE_SPAN);
    token.content = parts
      .map((part, at) => (at % 3 === 0 ? segmentsOf(part).map(standIn).join("") : at % 3 === 1 ? part : ""))
      .join("");
  }
});

async function prose(text: string): Promise<string> {
  const formulae: Segment[] = [];
  const html = markdown.render(text, { formulae });
  const lettering = await loadLettering(formulae.map((formula) => formula.text));
  return html.replace(/<[^>]*>|[^<]+/g, (part) =>
    part.replace(STAND_IN, (written, index) => {
      const formula = formulae[index] ?? { text: written };
      // Within a tag it is a link's title, which can hold no picture.
      return part.startsWith("<") ? escapeHtml(formula.text) : inline(formula, lettering);
    }),
  );
}

function table(caption: string, columns: string[], rows: string[][]): string {
  const row = (cell: string, texts: string[]): string => `<tr>${texts.map((text) => tag(cell, text)).join("")}</tr>`;
  return `<table>${tag("caption", caption)}${row("th", columns)}${rows.map((cells) => row("td", cells)).join("\n")}</table>`;
}

async function section({ kind, name, report, result }: Outcome): Promise<string> {
  const numbers = report.quantities.map((quantity) => [
    quantity.label,
    formatQuantity(quantity),
    quantity.reading ?? "",
  ]);
  const parts = [
    await typesetTag("h3", `${kind} ${name}: ${report.headline}`),
    ...result.warnings.map((warning) => tag('p class="warning"', `Warning: ${warning}`)),
    numbers.length > 0 ? table("", [], numbers) : "",
    ...report.tables.map((one) => table(one.title, one.columns, formatRows(one))),
  ];
  for (const plot of report.plots) {
    parts.push(
      `<figure>${await typesetTag("figcaption", plot.title)}${await toSvg(plot, { theme: "journal" })}</figure>`,
    );
  }
  return `<section>${parts.join("\n")}</section>`;
}

function footer(outcomes: readonly Outcome[]): string {
  const provenances = outcomes.map((outcome) => outcome.provenance);
  const files = new Map(
    provenances.flatMap((provenance) => provenance.files.map(({ path, hash }) => [path, hash] as const)),
  );
  const [first] = provenances;
  const made = first
    ? `Made with MLL ${first.version}, seed ${first.seed}, parameters ${JSON.stringify(first.parameters)}.`
    : "";
  return `<footer>${tag("p", made)}${files.size > 0 ? table("Data files", ["Path", "SHA-256"], [...files]) : ""}</footer>`;
}

/** The notebook with its results as one page, which has no script and loads nothing. */
export async function toHtml(title: string, cells: readonly Cell[], outcomes: readonly Outcome[]): Promise<string> {
  const body: string[] = [];
  for (const { kind, text } of cells) {
    body.push(kind === "prose" ? await prose(text) : tag("pre", text));
    const names = kind === "code" ? parseCell(text, 0).map((card) => card.name) : [];
    for (const outcome of outcomes.filter(({ name }) => names.includes(name))) body.push(await section(outcome));
  }
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${tag("title", plainText(title))}
<style>${STYLE}</style>
${body.join("\n")}
${footer(outcomes)}
</html>
`;
}
