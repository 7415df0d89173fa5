import type { PinnedResult } from "../src/extension/messages.ts";
import { comparedRows, markOf, overlaidPlots } from "./comparison.ts";
import { button } from "./controls.ts";
import { element, table } from "./dom.ts";
import { PlotGrid } from "./plot-grid.ts";

/** The pinned results and, once there are two, their numbers and curves side by side. */
export function pinnedResults(results: PinnedResult[], unpin: (index: number) => void): HTMLElement[] {
  const rows = results.map(({ label, report }, index) => {
    const note = element("span", "mll-note", report.headline);
    const heading = element("div", "mll-heading", element("b", "", `${markOf(index)}: ${label}`), note);
    const remove = button("Unpin", () => unpin(index), { description: `Unpin ${label}` });
    return element("div", "mll-header", heading, remove);
  });
  if (results.length < 2) {
    return [...rows, element("p", "mll-reading", "Pin another result, or this one after a change, to compare them.")];
  }
  const reports = results.map(({ report }) => report);
  const plots = new PlotGrid();
  plots.show(overlaidPlots(reports));
  return [...rows, table(["", "A", "B", "B / A"], comparedRows(reports)), plots.root];
}
