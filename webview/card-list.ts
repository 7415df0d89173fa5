import type { CardHeading } from "../src/extension/messages.ts";
import { stateBadge } from "./card.ts";
import { element, fill } from "./dom.ts";

/** The notebook's cards as a list box: one tab stop, moved through with the arrow keys, Home and End. */
export class CardList {
  readonly root = element("ul", "mll-list");
  readonly #select: (name: string) => void;
  #names: string[] = [];
  #position = -1;

  constructor(select: (name: string) => void) {
    this.#select = select;
    Object.assign(this.root, { role: "listbox", ariaLabel: "Results", tabIndex: 0 });
    this.root.addEventListener("keydown", (event) => this.#move(event));
  }

  show(cards: CardHeading[], selected: string | undefined): void {
    const moved = this.#names[this.#position] !== selected;
    this.#names = cards.map((card) => card.name);
    this.#position = cards.findIndex((card) => card.name === selected);
    fill(this.root, ...cards.map((card, index) => this.#row(card, index)));
    this.root.setAttribute("aria-activedescendant", `card-${this.#position}`);
    if (moved) this.root.children[this.#position]?.scrollIntoView({ block: "nearest" });
  }

  #row({ name, kind, state, note }: CardHeading, index: number): HTMLElement {
    const row = element("li", "", stateBadge(state), element("b", "", name), element("span", "mll-note", note));
    const ariaSelected = String(index === this.#position);
    Object.assign(row, { id: `card-${index}`, role: "option", title: `${kind} ${name}: ${note}`, ariaSelected });
    row.dataset.card = name;
    // Rows are replaced while a card runs, which would swallow a click between its press and its release.
    row.addEventListener("pointerdown", () => this.#select(name));
    return row;
  }

  #move(event: KeyboardEvent): void {
    const targets: Record<string, number> = {
      ArrowDown: this.#position + 1,
      ArrowUp: this.#position - 1,
      Home: 0,
      End: this.#names.length - 1,
    };
    const name = this.#names[targets[event.key]];
    if (name === undefined) return;
    event.preventDefault();
    this.#select(name);
  }
}
