/** How a sample's weights become expected events, as far as that is known before any event is read. */
export interface Normalisation {
  /** What the weights are divided by: their sum before or after the card's cut, or nothing. */
  divisor: "before" | "after" | "none";
  /** What the divided weights count, once they are multiplied by `scale`. */
  unit: "events" | "femtobarns" | "nothing";
  scale: number;
  /** The card's own `cross_section`. */
  statedFb?: number;
  /** The card's own, which `scale` includes. */
  kFactor?: number;
  /** For a `from`, each part's scale over the largest. */
  shares: number[];
}

export const SET_LUMINOSITY = "Add a card such as parameters: {luminosity: 139 /fb}.";
