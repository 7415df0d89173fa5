import { setImmediate as nextTurn } from "node:timers/promises";
import type { Numbers } from "../events/columns.ts";
import { columnsIn, type Formula } from "../events/expressions/compile.ts";
import type { FileCrossSection } from "../events/formats/format.ts";
import { type Origin, openOrigin } from "../events/origin.ts";
import { type SelectedEvents, selectEvents } from "../events/select-events.ts";
import type { Query } from "../events/select-part.ts";
import type { Totals } from "../events/totals.ts";
import { InputError } from "../runtime/errors.ts";
import { keptStep, storedStep, withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { formulaOf, type Selection, selectionKey } from "./selection.ts";

export interface FileTotals extends Totals {
  /** The file's place in its dataset. Files without rows are left out. */
  file: number;
  crossSection?: FileCrossSection;
  /** The relative error of the cross-section, by the file's header. */
  statedError?: number;
}

const MOST_EXTRA_COLUMNS = 16;

/** A summary describes the defined columns, those of the cuts and the weight, and the first few of a small dataset. */
export function summarisedColumns({ dataset, defined, cuts, weight }: Selection): [string, Formula][] {
  const read = columnsIn(weight ? [...cuts, weight] : cuts);
  const own = dataset.columns
    .filter((column) => !column.unsupported)
    .filter((column, index) => read.includes(column.name) || (dataset.cheap && index < MOST_EXTRA_COLUMNS))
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

/** A step's argument that reads through this reader, keyed by its events and by the formulas that it computes. */
type Reading<Asked> = Asked & { reader: SelectionReader };

const readValues = keptStep("samples/values", ({ reader, formula }: Reading<{ formula: Formula }>) => {
  const { query, selected } = reader.nextPass();
  const index = query.values.push(formula) - 1;
  return selected.then(({ values }) => values[index]);
});

const readIdentities = keptStep("samples/identities", async ({ reader }: Reading<object>) => {
  const { query, selected } = reader.nextPass();
  query.ids = true;
  const { ids, counts } = await selected;
  return { ids, counts };
});

const readTotals = storedStep("samples/totals", ({ reader }: Reading<object>) => reader.countAndReadAhead());

/** Reads a selection column by column. What is not remembered, and is asked for at the same time, shares one pass. */
export class SelectionReader {
  readonly #selection: Selection;
  readonly #work: Work;
  #forming?: { query: Query; selected: Promise<SelectedEvents> };

  constructor(selection: Selection, work: Work) {
    this.#selection = selection;
    this.#work = work;
  }

  #reading<Asked extends object>(formulas: (Formula | undefined)[], asked: Asked): Reading<Asked> {
    const contents = [selectionKey(this.#selection), formulas.map((formula) => formula?.key)];
    return withKey("samples/reading", contents, { ...asked, reader: this });
  }

  values(formula: Formula): Promise<Numbers> {
    return readValues(this.#reading([formula], { formula }), this.#work);
  }

  identities(): Promise<Pick<SelectedEvents, "ids" | "counts">> {
    return readIdentities(this.#reading([], {}), this.#work);
  }

  totals(): Promise<FileTotals[]> {
    const columns = summarisedColumns(this.#selection).map(([, formula]) => formula);
    return readTotals(this.#reading([this.#selection.weight, ...columns], {}), this.#work);
  }

  async countAndReadAhead(): Promise<FileTotals[]> {
    const { weight } = this.#selection;
    const columns = summarisedColumns(this.#selection).map(([, formula]) => formula);
    const wanted = [...this.#selection.wanted.values()];
    if (wanted.length === 0) return this.#count(columns);
    const ahead = [this.identities(), ...[...wanted, ...(weight ? [weight] : [])].map((one) => this.values(one))];
    try {
      return (await Promise.all([this.#count(columns), ...ahead]))[0];
    } catch (error) {
      // A fault in another card's expression is that card's to report.
      if (error instanceof InputError) return this.#count(columns);
      throw error;
    }
  }

  async #count(columns: Formula[]): Promise<FileTotals[]> {
    const { dataset, weight } = this.#selection;
    const nominal = dataset.columns.find((column) => column.name === dataset.nominalWeight);
    const { query, selected } = this.nextPass();
    query.totals = { weight, nominalWeight: nominal && formulaOf(nominal), columns };
    const files: FileTotals[] = [];
    for (const [file, totals] of (await selected).totals.entries()) {
      if (totals)
        files.push({ ...totals, file, ...(nominal && (await crossSectionOf(dataset.origins[file], totals))) });
    }
    return files;
  }

  nextPass(): { query: Query; selected: Promise<SelectedEvents> } {
    if (this.#forming) return this.#forming;
    const { dataset, sample, cuts } = this.#selection;
    const query: Query = { cuts, values: [], ids: false };
    const selected = nextTurn().then(() => {
      this.#forming = undefined;
      return selectEvents(dataset.origins, query, this.#work, `Reading ${sample}`);
    });
    this.#forming = { query, selected };
    return this.#forming;
  }
}
