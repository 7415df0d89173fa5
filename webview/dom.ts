import type { Ready } from "../src/extension/messages.ts";
import cardStyles from "./card.css";
import plotStyles from "./plot.css";
import sidePanelStyles from "./side-panel.css";

export type Child = Node | string | false | undefined;

const present = (children: Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== undefined);

/** Makes an element. Strings become text nodes, so that nothing from a notebook is ever read as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children));
}

export const foldable = (summary: string, ...children: Child[]): HTMLDetailsElement =>
  element("details", "mll-fold", element("summary", "", summary), ...children);

export function table(columns: string[], rows: string[][]): HTMLElement {
  const row = (tag: "th" | "td", cells: string[]): HTMLElement =>
    element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const head = element("thead", "", row("th", columns));
  const body = element("tbody", "", ...rows.map((cells) => row("td", cells)));
  return element("div", "mll-table", element("table", "", head, body));
}

/** A constructed sheet needs no exception in the content security policy. */
export function adoptStyles(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(cardStyles + plotStyles + sidePanelStyles);
  document.adoptedStyleSheets.push(sheet);
}

/** A panel's line to the extension. VS Code keeps its state across a reload of the window. */
export interface Host<Outgoing> {
  postMessage(message: Outgoing): void;
  setState(state: unknown): void;
}

/** Sets up a panel's page, and tells the extension that it listens. */
export function connectPage<Incoming, Outgoing>(receive: (message: Incoming) => void): Host<Outgoing> {
  const host = acquireVsCodeApi();
  adoptStyles();
  window.addEventListener("message", (event: MessageEvent<Incoming>) => receive(event.data));
  host.postMessage({ type: "ready" } satisfies Ready);
  return host;
}
