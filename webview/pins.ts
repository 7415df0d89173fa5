import type { PinnedResult } from "../src/extension/messages.ts";
import { comparedRows, markOf, overlaidPlots } from "./comparison.ts";
import { button } from "./controls.ts";
import { element, table } from "./dom.ts";
import { PlotGrid } from "./plot.ts";

function pinRow({ name, origin, report }: PinnedResult, index: number, unpin: () => void): HTMLElement {
  const heading = element("div", "mll-heading", element("b", "", `${markOf(index)}: ${name}`));
  const remove = button("Unpin", unpin, { description: `Unpin ${name}` });
  return element(
    "div",
    "mll-pin",
    element("div", "mll-header", heading, remove),
    element("div", "mll-reading", origin),
    element("div", "", report.headline),
  );
}

/** The pinned results and, once there are two, their numbers and curves side by side. */
export function pinnedResults(results: PinnedResult[], unpin: (index: number) => void): HTMLElement[] {
  const rows = results.map((result, index) => pinRow(result, index, () => unpin(index)));
  if (results.length < 2) {
    return [...rows, element("p", "mll-reading", "Pin another result, or this one after a change, to compare them.")];
  }
  const reports = results.map(({ report }) => report);
  const plots = new PlotGrid();
  plots.show(overlaidPlots(reports));
  return [...rows, table(["", "A", "B", "B / A"], comparedRows(reports)), plots.root];
}
