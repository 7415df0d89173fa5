import type { ScanSettings } from "../../cards/scan/schema.ts";
import { outlineOf } from "../../notebook/outline.ts";
import { planCard } from "../../notebook/session.ts";
import type { NotebookSource } from "../../notebook/types.ts";

/**
 * Each parameter that a scan's table file sets, and words for that table. A table's columns are not in the
 * notebook's text, so the scans are planned. It throws an InputError if one with a table cannot be.
 */
export async function scannedParameters(source: NotebookSource): Promise<Map<string, string>> {
  const scanned = new Map<string, string>();
  for (const { name, kind, syntax } of outlineOf(source).cards.values()) {
    if (kind?.kind !== "scan" || typeof syntax.value?.points !== "string") continue;
    const { settings, variations } = (await planCard(source, name)).card;
    const { points, over = {} } = settings as ScanSettings;
    for (const parameter of variations.flatMap(({ overrides }) => Object.keys(overrides))) {
      if (!Object.hasOwn(over, parameter)) scanned.set(parameter, `${points}, the table of "${name}",`);
    }
  }
  return scanned;
}
