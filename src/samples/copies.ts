// The same events in files with different bytes: a merged or converted copy, two skims of one file, two primary datasets,
// or two jobs that ran with one seed. They are known by the values of a few columns.
import { areCopies } from "../events/expressions/fingerprint.ts";
import { callFormula, constantFormula, type Formula } from "../events/expressions/formula.ts";
import { joinInto, lengthOf } from "../events/rows.ts";
import { selectEvents } from "../events/select-events.ts";
import { sum } from "../numerics/vectors.ts";
import { storedStep, withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import type { DatasetColumn } from "./dataset.ts";
import { formulaOf } from "./scope.ts";
import { type Selection, selectionKey } from "./selection.ts";
import { SelectionReader } from "./selection-reader.ts";

/** Some events that one of several things, which are to be added up, counts as its own. */
export interface Claim {
  owner: number;
  selection: Selection;
  cut?: Formula;
  /** Claims with different marks do not compete. */
  mark: string;
}

/** An event that weighs nothing is not counted at all. */
export const filtersOf = ({ selection, cut }: Claim): Formula[] => [selection.weight ?? [], cut ?? []].flat();

const eventsKeyOf = (claim: Claim): unknown => [selectionKey(claim.selection), filtersOf(claim).map(({ key }) => key)];

export const keyedClaims = (claims: Claim[]): Claim[] =>
  withKey(
    "samples/claims",
    claims.map((claim) => [claim.owner, claim.mark, eventsKeyOf(claim)]),
    claims,
  );

const MOST_COLUMNS = 4;
/** Columns that a copy may well change, or that say nothing of the event itself. */
const BOOKKEEPING = /weight|wgt|^wt?$|xsec|label|index|^unnamed|^(row|entry|event|id)$/i;

/** Angles outlast a change of units or of calibration, and one value an event is quicker to read than a list. */
function rankOf({ name, list }: DatasetColumn): number {
  const isAngle = /(?<![a-z])(phi|eta)|Phi|Eta/.test(name);
  const isMomentum = /(?<![a-z])(p[txyz]|met)|P[Ttxyz]|MET/.test(name);
  const isLong = list && !/missing/i.test(name);
  return (isAngle ? 0 : isMomentum ? 1 : 8) + (isLong ? 2 : 0) + (/gen|truth/i.test(name) ? 4 : 0);
}

const canIdentify = (column?: DatasetColumn): column is DatasetColumn =>
  column?.type === "number" &&
  !(column.unsupported || column.absentFrom) &&
  !/int|bool/i.test(column.stored ?? "") &&
  !BOOKKEEPING.test(column.name);

/** The few columns, among those that all these claims have, by which their events are known. */
function identifyingColumns(claims: Claim[]): string[] {
  const [first, ...others] = claims.map(({ selection }) => selection.dataset.columns);
  const shared = [...first.values()].filter(
    (column) => canIdentify(column) && others.every((columns) => canIdentify(columns.get(column.name))),
  );
  shared.sort((one, other) => rankOf(one) - rankOf(other) || (one.name < other.name ? -1 : 1));
  return shared.slice(0, MOST_COLUMNS).map(({ name }) => name);
}

/** Of a larger sample only the lowest fingerprints are kept, which picks the same events in any copy. */
const KEPT_EVENTS = 2 ** 16;
/** Among so few events, one that has the same precise values as another is no coincidence. */
const FEW = { events: 10_000, preciseValues: 3 };

interface Fingerprints {
  values: Float64Array;
  /** How many of them come from each file. */
  counts: number[];
  /** The share of the events that they stand for. */
  share: number;
  /** 1 for an event that a single match proves to be a copy. Empty if the events are many. */
  isProof: Uint8Array;
}

const fingerprintsOf = storedStep(
  "samples/fingerprints",
  async ({ claim, names }: { claim: Claim; names: string[] }, work: Work): Promise<Fingerprints> => {
    const { dataset, cuts, sample } = claim.selection;
    const totals = await new SelectionReader(claim.selection, work).totals();
    const events = sum(totals.map(({ steps }) => steps[cuts.length].events));
    const share = Math.min(1, KEPT_EVENTS / events);
    const columns = names.map((name) => formulaOf(dataset.columns.get(name) as DatasetColumn));
    const [fingerprint, precise] = ["event fingerprint", "precise values"].map((name) =>
      callFormula(name, columns, name),
    );
    const isKept = callFormula("<", [fingerprint, constantFormula(share)], "");
    const values = events <= FEW.events ? [fingerprint, precise] : [fingerprint];
    const query = { cuts: [isKept, ...cuts, ...filtersOf(claim)], values, ids: false, totals: [] };
    const found = await selectEvents(dataset.origins, query, work, `Looking for repeated events in ${sample}`);
    return {
      values: Float64Array.from(found.values[0]),
      counts: found.counts.map((parts) => sum(parts)),
      share,
      isProof: Uint8Array.from(found.values[1] ?? [], (count) => Number(count >= FEW.preciseValues)),
    };
  },
);

/** One file of a claim, by their places. */
interface Holder {
  claim: number;
  file: number;
}

export interface Copies {
  holders: [Holder, Holder];
  events: number;
  /** Whether `events` is scaled up from a share of them. */
  isEstimate: boolean;
  columns: string[];
}

/** A file with the number of fingerprints that it has twice, or that its sample's other files lead one to expect. */
type CountedHolder = Holder & { pairs: number };

/** For each fingerprint that recurs, the files that have it once, and whether it is proof there. */
function loneHolders(all: Fingerprints[]): { holder: CountedHolder; isProof: boolean }[][] {
  const pieces = all.map(({ values }) => values);
  const sorted = joinInto(new Float64Array(lengthOf(pieces)), pieces).sort();
  const lone = new Map<number, { holder: CountedHolder; isProof: boolean }[]>();
  for (let at = 1; at < sorted.length; at++) if (sorted[at] === sorted[at - 1]) lone.set(sorted[at], []);
  for (const [claim, { values, counts, isProof }] of all.entries()) {
    const holders: CountedHolder[] = [];
    let event = 0;
    for (const [file, count] of counts.entries()) {
      const places = new Map<number, number[]>();
      for (const end = event + count; event < end; event++) {
        if (lone.has(values[event]))
          places.set(values[event], [event, ...(places.get(values[event]) ?? []).slice(0, 2)]);
      }
      const holder = { claim, file, pairs: [...places.values()].filter(({ length }) => length === 2).length };
      holders.push(holder);
      for (const [value, own] of places) {
        if (own.length === 1) lone.get(value)?.push({ holder, isProof: isProof[own[0]] === 1 });
      }
    }
    const rate = sum(holders.map(({ pairs }) => pairs)) / sum(counts.map((count) => count ** 2));
    for (const holder of holders) holder.pairs = Math.max(holder.pairs, rate * counts[holder.file] ** 2);
  }
  return [...lone.values()];
}

/** Each file is compared with this many that have the same event before it, so that coarse values cost little. */
const MOST_RIVALS = 8;

/** With one claim, its files are compared with each other. With several, with those of the other owners. */
const copiesAmong = storedStep(
  "samples/copies",
  async ({ claims, names }: { claims: Claim[]; names: string[] }, work: Work): Promise<Copies | null> => {
    const all: Fingerprints[] = [];
    for (const claim of claims) {
      all.push(
        await fingerprintsOf({ claim: withKey("samples/claim", eventsKeyOf(claim), { ...claim }), names }, work),
      );
    }
    const identityOf = ({ claim, file }: Holder): string => claims[claim].selection.dataset.identities[file];
    const compete = (one: Holder, other: Holder): boolean =>
      identityOf(one) !== identityOf(other) &&
      claims[one.claim].mark === claims[other.claim].mark &&
      (claims.length === 1 || claims[one.claim].owner !== claims[other.claim].owner);
    const shared = new Map<string, { holders: [CountedHolder, CountedHolder]; matches: number; isProven: boolean }>();
    for (const same of loneHolders(all)) {
      for (const [at, second] of same.entries()) {
        for (const first of same.slice(0, Math.min(at, MOST_RIVALS))) {
          const holders: [CountedHolder, CountedHolder] = [first.holder, second.holder];
          if (!compete(...holders)) continue;
          const key = holders.map(({ claim, file }) => `${claim} ${file}`).join();
          const { matches = 0, isProven = false } = shared.get(key) ?? {};
          shared.set(key, { holders, matches: matches + 1, isProven: isProven || (first.isProof && second.isProof) });
        }
      }
    }
    for (const { holders, matches, isProven } of shared.values()) {
      const pairs: [number, number] = [holders[0].pairs, holders[1].pairs];
      if (!(areCopies(matches, pairs) || (isProven && sum(pairs) === 0))) continue;
      const share = Math.min(...holders.map(({ claim }) => all[claim].share));
      return { holders, events: matches / share, isEstimate: share < 1, columns: names };
    }
    return null;
  },
);

/** Two files with different contents that hold some of the same events. `holders` gives places in `claims`. */
export async function findCopies(claims: Claim[], work: Work): Promise<Copies | undefined> {
  const kinds = new Map<string, Claim[]>();
  for (const claim of claims.filter(({ selection }) => selection.dataset.origins[0]?.kind === "file")) {
    const kind = identifyingColumns([claim]).join();
    kinds.set(kind, [...(kinds.get(kind) ?? []), claim]);
  }
  // Files with other columns, such as a slimmed copy, are compared by those that both have.
  const groups = [...kinds.values()].flatMap((own, at, all) => [
    own,
    ...all.slice(0, at).map((other) => [...other, ...own]),
  ]);
  for (const group of groups) {
    const files = new Set(group.flatMap(({ selection }) => selection.dataset.identities));
    const hasRivals = claims.length === 1 || group.some(({ owner }) => owner !== group[0].owner);
    const names = files.size > 1 && hasRivals ? identifyingColumns(group) : [];
    const found = names.length > 0 ? await copiesAmong({ claims: keyedClaims([...group]), names }, work) : null;
    if (!found) continue;
    const [first, second] = found.holders.map(({ claim, file }) => ({ claim: claims.indexOf(group[claim]), file }));
    return { ...found, holders: [first, second] };
  }
  return undefined;
}
