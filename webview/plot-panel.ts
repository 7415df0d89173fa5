import type { CardRequest, ToPlotPanel } from "../src/extension/messages.ts";
import { canRun, stateBadge } from "./card.ts";
import { button } from "./controls.ts";
import { connectPage, element, fill } from "./dom.ts";
import { PlotElement } from "./plot.ts";

let name = "";
const heading = element("div", "mll-heading");
const runButton = button("Run", () => host.postMessage({ type: "run", name }), { appearance: "secondary" });
const figure = new PlotElement({ save: (plot, log) => host.postMessage({ type: "export", name, plot, log }) });
const frame = element("div", "", figure);
const page = element("main", "mll mll-plot-panel", element("header", "mll-header", heading, runButton), frame);
runButton.hidden = frame.hidden = true;
document.body.append(page);

const host = connectPage<ToPlotPanel, CardRequest>(({ address, card, plot, isPreview }) => {
  host.setState(address);
  name = card.name;
  Object.assign(page.dataset, { card: name, state: card.state });
  fill(heading, element("b", "", name), stateBadge(card.state), element("span", "mll-note", card.note));
  runButton.hidden = !canRun(card.state);
  frame.classList.toggle("mll-result", !isPreview);
  frame.hidden = !plot;
  if (plot) figure.show(plot);
  else figure.clear();
});
