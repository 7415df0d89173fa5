import type { CardRequest, ToPlotPanel } from "../src/extension/messages.ts";
import { stateBadge } from "./card.ts";
import { element, fill } from "./dom.ts";
import { connectPage } from "./page.ts";
import { PlotElement } from "./plot.ts";

let name = "";
const heading = element("div", "mll-heading");
const figure = new PlotElement({ save: (plot, log) => send({ type: "export", name, plot, log }) });
const page = element("main", "mll mll-plot-panel", heading, element("div", "mll-result", figure));
document.body.append(page);

const send = connectPage<ToPlotPanel, CardRequest>(({ card, plot }) => {
  name = card.name;
  page.dataset.state = card.state;
  fill(heading, element("b", "", card.name), stateBadge(card.state), element("span", "mll-note", card.note));
  figure.show(plot);
});
