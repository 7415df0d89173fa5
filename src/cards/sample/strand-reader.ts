import { setImmediate as nextTurn } from "node:timers/promises";
import type { Numbers } from "../../events/columns.ts";
import { columnsIn, type Formula } from "../../events/expressions/compile.ts";
import type { FileCrossSection } from "../../events/formats/format.ts";
import { type Origin, openOrigin } from "../../events/origin.ts";
import { type Selection, selectEvents } from "../../events/select-events.ts";
import type { Query } from "../../events/select-part.ts";
import type { Totals } from "../../events/totals.ts";
import { InputError } from "../../runtime/errors.ts";
import type { RunContext } from "../card.ts";
import { formulaOf, type Strand, selectionKey } from "./strand.ts";

export interface FileTotals extends Totals {
  /** The file's place in its source. Files without rows are left out. */
  file: number;
  crossSection?: FileCrossSection;
  /** The relative error of the cross-section, by the file's header. */
  statedError?: number;
}

const MOST_EXTRA_COLUMNS = 16;

/** A summary describes the defined columns, those of the cuts and the weight, and the first few of a small source. */
export function summarisedColumns({ source, defined, cuts, weight }: Strand): [string, Formula][] {
  const read = columnsIn(weight ? [...cuts, weight] : cuts);
  const own = source.columns
    .filter((column) => !column.unsupported)
    .filter((column, index) => read.includes(column.name) || (source.cheap && index < MOST_EXTRA_COLUMNS))
    .map((column): [string, Formula] => [column.name, formulaOf(column)]);
  return [...new Map([...own, ...defined])].filter(([, formula]) => formula.type.of !== "text");
}

async function crossSectionOf(
  origin: Origin,
  { nominal }: Totals,
): Promise<Pick<FileTotals, "crossSection" | "statedError">> {
  const file = await openOrigin(origin);
  file.close();
  const crossSection = file.generator?.crossSection({ events: nominal.events, sumOfWeights: nominal.sum });
  return { crossSection, statedError: file.generator?.statedError };
}

/** Reads a strand column by column. What is not remembered, and is asked for at the same time, shares one pass. */
export class StrandReader {
  readonly #strand: Strand;
  readonly #run: RunContext;
  #forming?: { query: Query; selection: Promise<Selection> };

  constructor(strand: Strand, run: RunContext) {
    this.#strand = strand;
    this.#run = run;
  }

  values(formula: Formula): Promise<Numbers> {
    return this.#run.kept(["values", ...selectionKey(this.#strand), formula.key], async () => {
      const { query, selection } = this.#nextPass();
      const index = query.values.push(formula) - 1;
      return (await selection).values[index];
    });
  }

  identities(): Promise<Pick<Selection, "ids" | "counts">> {
    return this.#run.kept(["ids", ...selectionKey(this.#strand)], async () => {
      const { query, selection } = this.#nextPass();
      query.ids = true;
      const { ids, counts } = await selection;
      return { ids, counts };
    });
  }

  /** The cutflow and the totals of `summarisedColumns`, for each file. */
  totals(): Promise<FileTotals[]> {
    const { weight } = this.#strand;
    const columns = summarisedColumns(this.#strand).map(([, formula]) => formula);
    const key = ["totals", ...selectionKey(this.#strand), weight?.key, columns.map((column) => column.key)];
    return this.#run.stored(key, async () => {
      const wanted = [...this.#strand.wanted.values()];
      if (wanted.length === 0) return this.#count(columns);
      const ahead = [this.identities(), ...[...wanted, ...(weight ? [weight] : [])].map((one) => this.values(one))];
      try {
        return (await Promise.all([this.#count(columns), ...ahead]))[0];
      } catch (error) {
        // A fault in another card's expression is that card's to report.
        if (error instanceof InputError) return this.#count(columns);
        throw error;
      }
    });
  }

  async #count(columns: Formula[]): Promise<FileTotals[]> {
    const { source, weight } = this.#strand;
    const nominal = source.columns.find((column) => column.name === source.nominalWeight);
    const { query, selection } = this.#nextPass();
    query.totals = { weight, nominalWeight: nominal && formulaOf(nominal), columns };
    const files: FileTotals[] = [];
    for (const [file, totals] of (await selection).totals.entries()) {
      if (totals) files.push({ ...totals, file, ...(nominal && (await crossSectionOf(source.origins[file], totals))) });
    }
    return files;
  }

  #nextPass(): { query: Query; selection: Promise<Selection> } {
    if (this.#forming) return this.#forming;
    const { source, sample, cuts } = this.#strand;
    const query: Query = { cuts, values: [], ids: false };
    const selection = nextTurn().then(() => {
      this.#forming = undefined;
      return selectEvents(source.origins, query, this.#run, `Reading ${sample}`);
    });
    this.#forming = { query, selection };
    return this.#forming;
  }
}
