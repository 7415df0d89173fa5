// Features for LHE files. The order of an event's record, its scale and its couplings depend on how the generator was
// run, so a classifier must see none of them: it gets the outgoing particles by kind, in descending order of pT.
import type { FeatureChoice } from "./features.ts";

/** By the particles' numbers in the PDG's scheme, without their sign. */
const KINDS: Record<string, number[]> = {
  lepton: [11, 13],
  tau: [15],
  photon: [22],
  jet: [1, 2, 3, 4, 21],
  bjet: [5],
  top: [6],
  z: [23],
  w: [24],
  higgs: [25],
  // Neutrinos, the numbers kept for dark matter, the lightest neutralino and the gravitino.
  invisible: [12, 14, 16, 51, 52, 53, 1000022, 1000039],
};

const KIND_OF = new Map(Object.entries(KINDS).flatMap(([kind, ids]) => ids.map((id) => [id, kind] as const)));

/** A particle of no listed kind is a kind of its own. */
export const kindOf = (pdgId: number): string => KIND_OF.get(Math.abs(pdgId)) ?? `pdg${Math.abs(pdgId)}`;

/** For each kind, how many outgoing particles of it a fair share of the events have. */
export type Multiplicities = Record<string, number>;

function maskOf(kind: string): Record<string, string> {
  const ids = KINDS[kind] ?? [kind.slice("pdg".length)];
  const test = ids.length === 1 ? `== ${ids[0]}` : `in [${ids.join(", ")}]`;
  return { [`is_${kind}`]: `particles.status == 1 and abs(particles.pdg_id) ${test}` };
}

/** Two particles that recoil against each other have equal pT, so η breaks the tie and not the file's order. */
const sortedFields = (kind: string, fields: string[]): Record<string, string> => ({
  ...maskOf(kind),
  [`${kind}_order`]: `argsort(-(particles.pt + 1e-6 * particles.eta)[is_${kind}])`,
  ...Object.fromEntries(fields.map((field) => [`${kind}_${field}`, `particles.${field}[is_${kind}][${kind}_order]`])),
});

/** Each feature, with the number of particles that it takes and the columns that it needs. */
function featuresOf(
  kind: string,
  most: number,
): { expression: string; takes: number; define: Record<string, string> }[] {
  if (kind === "invisible") {
    const met = "hypot(sum(particles.px[is_invisible]), sum(particles.py[is_invisible]))";
    return [{ expression: "met", takes: 1, define: { ...maskOf(kind), met } }];
  }
  const singles = Array.from({ length: most }, (_, place) =>
    ["pt", "eta"].map((field) => ({
      expression: `${kind}_${field}[${place}]`,
      takes: place + 1,
      define: sortedFields(kind, [field]),
    })),
  );
  const ofPair = (name: string, fields: string[], wrap: (list: string) => string) => {
    const expression = `${kind}_pair_${name}`;
    const list = [0, 1].flatMap((place) => fields.map((field) => `${kind}_${field}[${place}]`)).join(", ");
    return { expression, takes: 2, define: { ...sortedFields(kind, fields), [expression]: wrap(list) } };
  };
  return [
    { expression: `count(is_${kind})`, takes: 1, define: maskOf(kind) },
    ...singles.flat(),
    ofPair("mass", ["pt", "eta", "phi", "m"], (list) => `mass(${list})`),
    ofPair("dphi", ["phi"], (list) => `abs(dphi(${list}))`),
  ].filter(({ takes }) => takes <= most);
}

/** A particle that only one class has would tell the classes apart perfectly, which no detector can. */
export function particleChoices(files: Record<"signal" | "background", Multiplicities[]>): FeatureChoice[] {
  const found = [...files.signal, ...files.background].flatMap(Object.keys);
  const choices = [...new Set([...Object.keys(KINDS), ...found])].flatMap((kind) => {
    const [signal, background] = [files.signal, files.background].map((own) =>
      Math.max(0, ...own.map((counts) => counts[kind] ?? 0)),
    );
    const most = Math.max(signal, background);
    return (most > 0 ? featuresOf(kind, most) : []).map(({ expression, takes, define }): FeatureChoice => {
      const ticked = takes <= Math.min(signal, background);
      const warning = ticked ? undefined : `only in the ${signal > background ? "signal" : "background"}`;
      return { expression, ticked, warning, define };
    });
  });
  return choices.sort((a, b) => Number(b.ticked) - Number(a.ticked));
}
