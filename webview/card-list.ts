import type { CardHeading } from "../src/extension/messages.ts";
import { stateBadge } from "./card.ts";
import { element, fill } from "./dom.ts";
import { typesetNote } from "./typeset.ts";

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
    for (const spare of [...this.root.children].slice(cards.length)) spare.remove();
    for (const [index, card] of cards.entries()) this.#showRow(card, index);
    this.root.setAttribute("aria-activedescendant", `card-${this.#position}`);
    if (moved) this.root.children[this.#position]?.scrollIntoView({ block: "nearest" });
  }

  /** Rows are kept and refilled, as replacing one under the pointer would swallow its click. */
  #showRow({ name, kind, state, note }: CardHeading, index: number): void {
    const row = this.root.children[index] ?? this.root.appendChild(this.#makeRow(index));
    fill(row, stateBadge(state), element("b", "", name), typesetNote(note || kind));
    Object.assign(row, { title: `${kind} ${name}: ${note}`, ariaSelected: String(index === this.#position) });
    row.setAttribute("data-card", name);
  }

  #makeRow(index: number): HTMLElement {
    const row = Object.assign(element("li"), { id: `card-${index}`, role: "option" });
    row.addEventListener("click", () => this.#select(this.#names[index]));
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
