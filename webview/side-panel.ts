import type { CardView, FromSidePanel, SliderOrigin, ToSidePanel } from "../src/extension/messages.ts";
import { Card } from "./card.ts";
import { CardList } from "./card-list.ts";
import { button } from "./controls.ts";
import { connectPage, element, fill, foldable } from "./dom.ts";
import { pinnedResults } from "./pins.ts";
import { Sliders } from "./sliders.ts";

const host = connectPage<ToSidePanel, FromSidePanel>(receive);
const send = (message: FromSidePanel): void => host.postMessage(message);

let selected: CardView | undefined;
/** `subject` names the result that the sliders start from. They are kept for as long as it stays the same. */
let sliders: { subject: string; controls: Sliders } | undefined;

const welcome = element(
  "div",
  "mll-welcome",
  element("p", "", "Open a .mll notebook to see its results here, or start one."),
  button("New Analysis from Files…", () => send({ type: "start", command: "newAnalysis" }), { appearance: "primary" }),
  button("Open an Example…", () => send({ type: "start", command: "openExample" }), { appearance: "secondary" }),
);
const title = element("div", "mll-notebook mll-note mll-reading");
const list = new CardList((name) => {
  // The comparison would push the chosen card out of sight.
  pinsFold.open = false;
  send({ type: "select", name });
});
const pinButton = button("Pin", () => selected && send({ type: "pin", name: selected.name }), {
  description: "Pin this result, to compare it with another",
});
const pins = element("div", "mll-pins");
const pinsFold = Object.assign(foldable("Pinned results", pins), { hidden: true });
const slidersPlace = element("div");
const slidersFold = Object.assign(foldable("What if…", slidersPlace), { open: true, hidden: true });
const card = new Card(send, { action: pinButton, underNumbers: slidersFold });
welcome.hidden = true;
card.root.hidden = true;
document.body.append(element("main", "mll mll-side-panel", welcome, title, list.root, pinsFold, card.root));

function showSliders(origin: SliderOrigin | undefined): void {
  slidersFold.hidden = !origin;
  if (!origin || !selected) {
    sliders = undefined;
    return;
  }
  const { name, result } = selected;
  const subject = JSON.stringify([name, result?.key, origin]);
  if (subject === sliders?.subject) return;
  const controls = new Sliders(origin, (type, change) => send({ type, name, key: origin.key, change }));
  sliders = { subject, controls };
  fill(slidersPlace, controls.root);
}

function receive(message: ToSidePanel): void {
  if (message.type === "explored") {
    sliders?.controls.receive(message);
  } else if (message.type === "pinned") {
    Object.assign(pinsFold, { hidden: message.results.length === 0, open: true });
    fill(pins, ...pinnedResults(message.results, (index) => send({ type: "unpin", index })));
  } else {
    selected = message.selected;
    welcome.hidden = message.cards !== undefined;
    title.textContent = title.title = message.title ?? "";
    list.root.hidden = !message.cards?.length;
    list.show(message.cards ?? [], selected?.name);
    card.root.hidden = !selected;
    pinButton.hidden = selected?.state !== "fresh";
    if (selected) card.show(selected);
    showSliders(message.sliders);
  }
}
