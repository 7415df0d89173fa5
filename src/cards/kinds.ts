import type { CardKind } from "./card.ts";
import { classifierCard } from "./classifier/card.ts";
import { cutflowCard } from "./cutflow/card.ts";
import { fitCard } from "./fit/card.ts";
import { histogramCard } from "./histogram/card.ts";
import { intervalsCard } from "./intervals/card.ts";
import { likelihoodCard } from "./likelihood/card.ts";
import { limitCard } from "./limit/card.ts";
import { mixtureCard } from "./mixture/card.ts";
import { morphingCard } from "./morphing/card.ts";
import { ratioCard } from "./ratio/card.ts";
import { sampleCard } from "./sample/card.ts";
import { scanCard } from "./scan/card.ts";
import { selectionCard } from "./selection/card.ts";
import { significanceCard } from "./significance/card.ts";
import { styleCard } from "./style/card.ts";
import { systematicsCard } from "./systematics/card.ts";

/** Every kind of card, in the order of the reference. */
export const CARD_KINDS: readonly CardKind[] = [
  sampleCard,
  selectionCard,
  cutflowCard,
  histogramCard,
  classifierCard,
  systematicsCard,
  likelihoodCard,
  significanceCard,
  limitCard,
  scanCard,
  mixtureCard,
  morphingCard,
  ratioCard,
  fitCard,
  intervalsCard,
  styleCard,
];

export const kindNamed = (name: string | undefined): CardKind | undefined =>
  CARD_KINDS.find(({ kind }) => kind === name);
