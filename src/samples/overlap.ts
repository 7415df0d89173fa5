// Events that would be counted twice. An event is a row of a file's contents, so the test is exact.
import { compileNumber } from "../events/expressions/compile.ts";
import type { Formula } from "../events/expressions/formula.ts";
import { rowsOfIds } from "../events/select-part.ts";
import { InputError } from "../runtime/errors.ts";
import { storedStep, withKey } from "../runtime/step.ts";
import type { Work } from "../runtime/work.ts";
import type { Dataset } from "./dataset.ts";
import type { SampleDefinition } from "./definition.ts";
import type { Sample } from "./sample.ts";
import { scopeOf } from "./scope.ts";
import { reuseMarkOf, type Selection, selectionKey } from "./selection.ts";
import { type FileTotals, SelectionReader } from "./selection-reader.ts";

/** Some events that one of several things, which are to be added up, counts as its own. */
interface Claim {
  owner: number;
  selection: Selection;
  cut?: Formula;
  /** Claims with different marks do not compete. */
  mark: string;
}

interface Overlap {
  /** The places of two claims. */
  claims: [number, number];
  events: number;
}

/** The rows that a claim holds, for each part of each file. An event that weighs nothing is not counted at all. */
async function* claimedRows({ selection, cut, mark }: Claim, work: Work): AsyncGenerator<[string, Uint32Array]> {
  const reader = new SelectionReader(selection, work);
  const filters = [selection.weight, cut].flatMap((formula) => (formula ? reader.values(formula) : []));
  const [{ ids, counts }, ...passes] = await Promise.all([reader.identities(), ...filters]);
  const { origins, identities } = selection.dataset;
  let start = 0;
  for (const [file, parts] of counts.entries()) {
    for (const [part, count] of parts.entries()) {
      const rows = rowsOfIds(ids.subarray(start, start + count), origins[file].key, part);
      let kept = 0;
      for (let event = 0; event < count; event++) {
        let isHeld = true;
        for (const values of passes) if (!values[start + event]) isHeld = false;
        if (isHeld) rows[kept++] = rows[event];
      }
      yield [`${mark}${identities[file]} ${part}`, rows.subarray(0, kept)];
      start += count;
    }
  }
}

/** How many numbers two ascending lists have in common. */
function countCommon(first: Uint32Array, second: Uint32Array): number {
  let common = 0;
  for (let at = 0, other = 0; at < first.length && other < second.length; ) {
    const difference = first[at] - second[other];
    if (difference === 0) common++;
    if (difference <= 0) at++;
    if (difference >= 0) other++;
  }
  return common;
}

const firstOverlap = storedStep("samples/overlap", async (claims: Claim[], work: Work): Promise<Overlap | null> => {
  const held = new Map<string, { claim: number; rows: Uint32Array }[]>();
  for (const [claim, own] of claims.entries()) {
    const shared = claims.map(() => 0);
    for await (const [part, rows] of claimedRows(own, work)) {
      const earlier = held.get(part) ?? [];
      for (const other of earlier) {
        if (claims[other.claim].owner !== own.owner) shared[other.claim] += countCommon(other.rows, rows);
      }
      held.set(part, [...earlier, { claim, rows }]);
    }
    const other = shared.findIndex((events) => events > 0);
    if (other >= 0) return { claims: [other, claim], events: shared[other] };
  }
  return null;
});

/** Two claims of different owners that share events. Only those with a file in common are read. */
async function findOverlap<Own extends Claim>(
  claims: Own[],
  work: Work,
): Promise<{ first: Own; second: Own; events: number } | undefined> {
  const filesOf = ({ selection, mark }: Claim): string[] => selection.dataset.identities.map((file) => mark + file);
  const owners = new Map<string, Set<number>>();
  for (const claim of claims) {
    for (const file of filesOf(claim)) owners.set(file, (owners.get(file) ?? new Set<number>()).add(claim.owner));
  }
  const rivals = claims.filter((claim) => filesOf(claim).some((file) => Number(owners.get(file)?.size) > 1));
  if (rivals.length === 0) return undefined;
  const contents = rivals.map(({ owner, selection, cut, mark }) => [
    [owner, mark, selectionKey(selection)],
    [selection.weight?.key, cut?.key],
  ]);
  const overlap = await firstOverlap(withKey("samples/claims", contents, rivals), work);
  if (!overlap) return undefined;
  return { first: rivals[overlap.claims[0]], second: rivals[overlap.claims[1]], events: overlap.events };
}

/** One sample's part in a sum. */
interface Term {
  owner: number;
  /** Of the owner, for messages. */
  name: string;
  selections: Selection[];
  cut?: string;
  isData: boolean;
}

async function requireSeparateTerms(terms: Term[], work: Work): Promise<void> {
  const claims = terms.flatMap(({ selections, cut, ...term }) =>
    selections.map((selection) => ({
      ...term,
      selection,
      cut: cut === undefined ? undefined : compileNumber(cut, scopeOf(selection)),
      mark: reuseMarkOf(selection),
    })),
  );
  const data = claims.filter(({ isData }) => isData).map((claim) => ({ ...claim, mark: "" }));
  const overlap = (await findOverlap(data, work)) ?? (await findOverlap(claims, work));
  if (!overlap) return;
  const { first, second, events } = overlap;
  const readers = [...new Set([first, second].map(({ selection }) => selection.sample))];
  const isNamed = readers.length > 1 && readers.every((name) => name === first.name || name === second.name);
  const whose = isNamed ? "the same file" : readers.map((name) => `"${name}"`).join(" and ");
  const remedy =
    first.isData && second.isData
      ? "Make their cuts exclusive: observed events can count only once."
      : 'Make their cuts exclusive or, if one simulation is to stand for both, give one of the samples "reuse: true".';
  throw new InputError(
    `"${first.name}" and "${second.name}" share ${events} event${events === 1 ? "" : "s"} of ${whose}, ` +
      `which would be counted twice. ${remedy}`,
  );
}

/** Throws an InputError if samples that are added up, as those of a class or a stack are, share an event. */
export const requireSeparateSamples = (samples: readonly Sample[], work: Work): Promise<void> =>
  requireSeparateTerms(
    samples.map(({ name, definition }, owner) => ({ owner, name, selections: definition.selections, isData: false })),
    work,
  );

export interface ChannelEvents {
  name: string;
  samples?: { sample: Sample; cut?: string; isData: boolean }[];
}

/** Throws an InputError if an event, simulated or observed, is in two channels. */
export const requireSeparateChannels = (channels: readonly ChannelEvents[], work: Work): Promise<void> =>
  requireSeparateTerms(
    channels.flatMap(({ name, samples = [] }, owner) =>
      samples.map(({ sample, cut, isData }) => ({
        owner,
        name,
        selections: sample.definition.selections,
        cut,
        isData,
      })),
    ),
    work,
  );

/** The same for the parts of a `from`, after its own cut. */
export function requireSeparateParts(whole: SampleDefinition, parts: SampleDefinition[], work: Work): Promise<void> {
  let end = 0;
  const terms = parts.map(({ name, selections: { length } }, owner) => {
    end += length;
    return { owner, name, selections: whole.selections.slice(end - length, end), isData: whole.isObserved };
  });
  return requireSeparateTerms(parts.length > 1 ? terms : [], work);
}

/** Throws an InputError if two files have the same contents, unless those add neither events nor generated weight. */
export function requireNoCopy({ origins, identities, runs, stated }: Dataset, totals: FileTotals[]): void {
  const filled = new Set(totals.map(({ file }) => file));
  const firstWith = new Map<string, string>();
  for (const [file, identity] of identities.entries()) {
    if (!(filled.has(file) || runs?.[file]?.sum || (Array.isArray(stated?.sums) && stated.sums[file]))) continue;
    const [first, { shown }] = [firstWith.get(identity), origins[file]];
    if (first !== undefined) {
      throw new InputError(`${shown} is a copy of ${first}, so its events would be counted twice. Leave one out.`);
    }
    firstWith.set(identity, shown);
  }
}
