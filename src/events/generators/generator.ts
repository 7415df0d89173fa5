import { randomStream } from "../../runtime/random.ts";
import { numbersColumn } from "../build-columns.ts";
import type { Batch } from "../columns.ts";
import type { Formula } from "../expressions/formula.ts";
import type { EventFile } from "../formats/format.ts";
import { evenRanges } from "../formats/ranged-file.ts";
import { densityOver } from "./density.ts";
import { coordinateNames, type EventDistribution } from "./distribution.ts";
import { type Gaussian, gaussianMixture } from "./gaussians.ts";

export type Shape =
  | { kind: "gaussians"; components: { weight: number; gaussian: Gaussian }[] }
  | { kind: "density"; density: Formula; range: [number, number] };

/** Plain data that fixes every generated event. */
export interface Generator {
  shape: Shape;
  events: number;
  seed: number;
  /** Generators with different streams are independent. */
  stream: (string | number)[];
}

/** Events are drawn in blocks of about this many values, each block from its own random stream. */
const BLOCK_VALUES = 2 ** 18;

export const dimensionsOf = (shape: Shape): number =>
  shape.kind === "density" ? 1 : shape.components[0].gaussian.mean.length;

export const distributionOf = (shape: Shape): EventDistribution =>
  shape.kind === "density" ? densityOver(shape.density, shape.range) : gaussianMixture(shape.components);

/** A generator as a file, whose parts are its blocks. */
export function openGenerator({ shape, events, seed, stream }: Generator): EventFile {
  const names = coordinateNames(dimensionsOf(shape));
  const blockRows = Math.ceil(BLOCK_VALUES / names.length);
  const partRows = evenRanges(events, blockRows).map(({ start, end }) => end - start);
  let distribution: EventDistribution | undefined;
  return {
    columns: names.map((name) => ({ name, type: "number", list: false })),
    parts: partRows.length,
    partRows,
    async *read(block, wanted): AsyncGenerator<Batch> {
      const rows = partRows[block];
      distribution ??= distributionOf(shape);
      const drawn = wanted.length === 0 ? [] : names.map(() => new Float64Array(rows));
      if (drawn.length > 0) distribution.draw(drawn, randomStream(seed, "generate", ...stream, block));
      yield { rows, columns: new Map(wanted.map((name) => [name, numbersColumn(drawn[names.indexOf(name)])])) };
    },
    close(): void {},
  };
}
