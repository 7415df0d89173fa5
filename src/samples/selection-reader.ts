import { setImmediate as nextTurn } from "node:timers/promises";
import type { Numbers } from "../events/columns.ts";
import { columnsIn, type Formula } from "../events/expressions/compile.ts";
import type { FileCrossSection } from "../events/formats/format.ts";
import { type SelectedEvents, selectEvents } from "../events/select-events.ts";
import type { Query, TotalsQuery } from "../events/select-part.ts";
import { type Origin, openOrigin } from "../events/select-part.ts";
import type { Totals } from "../events/totals.ts";
import { InputError } from "../runtime/errors.ts";
import { keptStep, storedStep, withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import { formulaOf } from "./scope.ts";
import { type Selection, selectionKey } from "./selection.ts";
import { reweightingOf } from "./weighting.ts";

export interface FileTotals extends Totals {
  /** The file's place in its dataset. Files without rows are left out. */
  file: number;
  crossSection?: FileCrossSection;
  /** The relative error of the cross-section, by the file's header. */
  statedError?: number;
}

export type Identities = Pick<SelectedEvents, "ids" | "counts">;

const MOST_EXTRA_COLUMNS = 16;

/** A summary describes the defined columns, those of the cuts and the weight, and the first few of a small dataset. */
export function summarisedColumns({ dataset, defined, cuts, weight }: Selection): [string, Formula][] {
  const read = columnsIn(weight ? [...cuts, weight] : cuts);
  const own = [...dataset.columns.values()]
    .filter(({ name, unsupported, absentFrom }) => !unsupported && (!absentFrom || read.includes(name)))
    .filter((column, index) => read.includes(column.name) || (dataset.cheap && index < MOST_EXTRA_COLUMNS))
    .map((column): [string, Formula] => [column.name, formulaOf(column)]);
  return [...new Map([...own, ...defined])].filter(([, formula]) => formula.type.of !== "text");
}

async function ownRateOf(origin: Origin, { nominal }: Totals): Promise<Partial<FileTotals>> {
  const file = await openOrigin(origin);
  file.close();
  const crossSection = file.generator?.crossSection({ events: nominal.events, sumOfWeights: nominal.sum });
  return { crossSection, statedError: file.generator?.statedError };
}

/** A step's argument: a way to read, keyed by the selected events and by the formulas that it computes. */
type Reading<Value> = { read(): Promise<Value> };

const keptValues = keptStep("samples/values", ({ read }: Reading<Numbers>) => read());
const keptIdentities = keptStep("samples/identities", ({ read }: Reading<Identities>) => read());
const storedTotals = storedStep("samples/totals", ({ read }: Reading<FileTotals[]>) => read());

/** Reads a selection column by column. What is not remembered, and is asked for at the same time, shares one pass. */
export class SelectionReader {
  readonly #selection: Selection;
  readonly #work: Work;
  #forming?: { query: Query; selected: Promise<SelectedEvents> };

  constructor(selection: Selection, work: Work) {
    this.#selection = selection;
    this.#work = work;
  }

  values(formula: Formula): Promise<Numbers> {
    const reading = this.#reading([formula], async () => {
      const { query, selected } = this.#nextPass();
      const index = query.values.push(formula) - 1;
      return (await selected).values[index];
    });
    return keptValues(reading, this.#work);
  }

  identities(): Promise<Identities> {
    const reading = this.#reading([], async () => {
      const { query, selected } = this.#nextPass();
      query.ids = true;
      const { ids, counts } = await selected;
      return { ids, counts };
    });
    return keptIdentities(reading, this.#work);
  }

  /** The cutflow, the sums of the generator's weights and the totals of `summarisedColumns`, for each file. */
  totals(): Promise<FileTotals[]> {
    const { weight, weighting, dataset } = this.#selection;
    const columns = summarisedColumns(this.#selection).map(([, formula]) => formula);
    const [nominalWeight, reweighting] = [weighting.generator?.formula, reweightingOf(weighting, dataset)];
    const asked = { weight, nominalWeight, reweighting, columns };
    const reading = this.#reading([weight, nominalWeight, reweighting, ...columns], async () => {
      const wanted = [...this.#selection.wanted.values()];
      if (wanted.length === 0) return this.#count(asked);
      const ahead = [this.identities(), ...[...wanted, ...(weight ? [weight] : [])].map((one) => this.values(one))];
      try {
        return (await Promise.all([this.#count(asked), ...ahead]))[0];
      } catch (error) {
        // A fault in an expression that was only read ahead is reported to whoever loads it.
        if (error instanceof InputError) return this.#count(asked);
        throw error;
      }
    });
    return storedTotals(reading, this.#work);
  }

  #reading<Value>(formulas: (Formula | undefined)[], read: () => Promise<Value>): Reading<Value> {
    return withKey("samples/reading", [selectionKey(this.#selection), formulas.map((one) => one?.key)], { read });
  }

  async #count(asked: TotalsQuery): Promise<FileTotals[]> {
    const { origins, convention } = this.#selection.dataset;
    const { query, selected } = this.#nextPass();
    query.totals = asked;
    const files: FileTotals[] = [];
    for (const [file, totals] of (await selected).totals.entries()) {
      if (totals)
        files.push({ ...totals, file, ...(convention === "LHE" && (await ownRateOf(origins[file], totals))) });
    }
    return files;
  }

  #nextPass(): { query: Query; selected: Promise<SelectedEvents> } {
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
