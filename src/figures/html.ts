import { formatQuantity, formatRows } from "../cards/report.ts";
import { parseCell } from "../notebook/syntax.ts";
import type { Cell } from "../notebook/text.ts";
import type { Outcome } from "../notebook/types.ts";
import { toSvg } from "./images.ts";
import { MarkdownIt } from "./markdown.ts";

/** HTML in prose stays text, and no image is fetched. */
const markdown = new MarkdownIt({ html: false }).disable("image");
const { escapeHtml } = markdown.utils;

const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; color: #1f1f1f; background: #fff; }
p, li { max-width: 48rem; }
pre { background: #f4f4f4; padding: 0.75rem; overflow-x: auto; font-size: 0.85rem; }
section { border-left: 3px solid #0072b2; padding-left: 1rem; margin: 1.5rem 0; }
table { border-collapse: collapse; margin: 0.75rem 0; font-size: 0.9rem; }
caption, figcaption { text-align: left; font-weight: 600; }
th, td { padding: 0.15rem 1rem 0.15rem 0; text-align: left; border-bottom: 1px solid #ddd; vertical-align: top; }
figure { display: inline-block; margin: 0.5rem 1rem 0.5rem 0; vertical-align: top; max-width: 34rem; }
svg { max-width: 100%; height: auto; }
.warning { color: #8a4b00; }
footer { color: #555; font-size: 0.85rem; overflow-wrap: anywhere; }`;

const tag = (name: string, text: string): string => `<${name}>${escapeHtml(text)}</${name.split(" ")[0]}>`;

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
    tag("h3", `${kind} ${name}: ${report.headline}`),
    ...result.warnings.map((warning) => tag('p class="warning"', `Warning: ${warning}`)),
    numbers.length > 0 ? table("", [], numbers) : "",
    ...report.tables.map((one) => table(one.title, one.columns, formatRows(one))),
  ];
  for (const plot of report.plots) {
    parts.push(`<figure>${tag("figcaption", plot.title)}${await toSvg(plot, { theme: "journal" })}</figure>`);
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
    body.push(kind === "prose" ? markdown.render(text) : tag("pre", text));
    const names = kind === "code" ? parseCell(text, 0).map((card) => card.name) : [];
    for (const outcome of outcomes.filter(({ name }) => names.includes(name))) body.push(await section(outcome));
  }
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
${tag("title", title)}
<style>${STYLE}</style>
${body.join("\n")}
${footer(outcomes)}
</html>
`;
}
