import type { ActivationFunction } from "vscode-notebook-renderer";
import { Card } from "./card.ts";
import { adoptStyles } from "./dom.ts";

export const activate: ActivationFunction = (context) => {
  adoptStyles();
  const cards = new WeakMap<HTMLElement, Card>();
  return {
    renderOutputItem(item, container) {
      const card = cards.get(container) ?? new Card((request) => context.postMessage?.(request));
      cards.set(container, card);
      if (card.root.parentNode !== container) container.replaceChildren(card.root);
      card.show(item.json());
    },
  };
};
