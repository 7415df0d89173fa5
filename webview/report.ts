import { formatNumber, formatQuantity, formatRows, type Quantity, type Table } from "../src/cards/report.ts";
import type { Provenance } from "../src/notebook/types.ts";
import { element, foldable, table } from "./dom.ts";

/** A scan can have 100,000 rows, which belong in an exported file and not in a page. */
const MOST_ROWS_SHOWN = 200;

export function quantityList(quantities: Quantity[]): HTMLElement {
  const entries = quantities.map((quantity) =>
    element(
      "div",
      "mll-quantity",
      element("dt", "", quantity.label),
      element("dd", "mll-value", formatQuantity(quantity)),
      element("dd", "mll-reading", quantity.reading),
    ),
  );
  return element("dl", "mll-quantities", ...entries);
}

export const warningList = (warnings: string[]): HTMLElement =>
  element("ul", "mll-warnings", ...warnings.map((warning) => element("li", "", `Warning: ${warning}`)));

export function foldedTable({ title, columns, rows, errors }: Table): HTMLElement {
  const shown = formatRows({ rows: rows.slice(0, MOST_ROWS_SHOWN), errors });
  const hidden = rows.length - shown.length;
  const rest = hidden > 0 && element("p", "mll-reading", `${hidden} more rows are in the exported results.`);
  return foldable(title, table(columns, shown), rest);
}

export function foldedProvenance(provenance: Provenance): HTMLElement {
  const rows = [
    ["Finished", new Date(provenance.finished).toLocaleString()],
    ["Took", `${formatNumber(provenance.seconds, 2)} s`],
    ["MLL version", provenance.version],
    ["Seed", String(provenance.seed)],
    ...Object.entries(provenance.parameters).map(([name, value]) => [`$${name}`, String(value)]),
    ...provenance.files.map(({ path, hash }) => [path, hash.slice(0, 12)]),
  ];
  const settings = element("pre", "mll-settings", JSON.stringify(provenance.settings, undefined, 2));
  return foldable("Provenance", table([], rows), settings);
}
