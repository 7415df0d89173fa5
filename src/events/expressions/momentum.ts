// The loops behind four-vectors.

import { numbersColumn } from "../build-columns.ts";
import type { Column, FlatColumn, ListColumn } from "../columns.ts";
import { scratch } from "../scratch.ts";
import { doublesOf, missingRows, requireSameLengths } from "./broadcast.ts";
import { type Builtin, internal, type Loop, NUMBER_LIST } from "./builtin.ts";
import { binomial, constantOf, requireFewCombinations } from "./combinatorics.ts";
import { alongX, alongY, alongZ } from "./components.ts";
import { elementwise } from "./elementwise.ts";
import { stransverseMass } from "./mt2.ts";

const length: Loop = (out, x, y, z) => {
  for (let i = 0; i < out.length; i++) out[i] = Math.sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
};

/** A squared mass below zero by less than this share of E² is the rounding of a file's single precision. */
const ROUNDING = 1e-6;

/** As in ROOT and in vector, a spacelike vector has a negative mass. */
function massOf(x: number, y: number, z: number, energy: number): number {
  const squared = energy * energy - x * x - y * y - z * z;
  if (!(squared < 0)) return Math.sqrt(squared);
  return squared > -ROUNDING * energy * energy ? 0 : -Math.sqrt(-squared);
}

const mass: Loop = (out, x, y, z, energy) => {
  for (let i = 0; i < out.length; i++) out[i] = massOf(x[i], y[i], z[i], energy[i]);
};

const stransverse: Loop = (out, ma, xa, ya, mb, xb, yb, x, y, invisible) => {
  for (let i = 0; i < out.length; i++) {
    out[i] = stransverseMass(ma[i], xa[i], ya[i], mb[i], xb[i], yb[i], x[i], y[i], invisible[i]);
  }
};

/** The px, py, pz and E of each object side by side, and the objects' places in some combinations. */
interface Drawn {
  vectors: Float64Array;
  places: Float64Array;
}

function interleaved(components: ListColumn[]): Float64Array {
  const [x, y, z, energy] = components.map(({ items }) => doublesOf(items));
  const vectors = scratch(Float64Array, 4 * x.length);
  for (let i = 0; i < x.length; i++) {
    vectors[4 * i] = x[i];
    vectors[4 * i + 1] = y[i];
    vectors[4 * i + 2] = z[i];
    vectors[4 * i + 3] = energy[i];
  }
  return vectors;
}

/** The sums stay in registers. A missing place, which is NaN, reads the first object and spoils the result. */
function massesOfTwoOrThree(out: Float64Array, [first, second, third]: Drawn[]): void {
  const [a, b, c] = [first.vectors, second.vectors, (third ?? second).vectors];
  const [inA, inB, inC] = [first.places, second.places, (third ?? second).places];
  const share = third ? 1 : 0;
  for (let at = 0; at < out.length; at++) {
    const i = inA[at] << 2;
    const j = inB[at] << 2;
    const k = inC[at] << 2;
    out[at] = massOf(
      a[i] + b[j] + share * c[k],
      a[i + 1] + b[j + 1] + share * c[k + 1],
      a[i + 2] + b[j + 2] + share * c[k + 2],
      a[i + 3] + b[j + 3] + share * c[k + 3] + 0 * (inA[at] + inB[at] + inC[at]),
    );
  }
}

/** The mass of each pair or triple, with no array of its components. Each term is px, py, pz, E and its places in them. */
function drawnMass(args: Column[]): ListColumn {
  const lists = args as ListColumn[];
  const drawn = lists.filter((_, index) => index % 5 === 4);
  const terms: Drawn[] = [];
  for (const [term, places] of drawn.entries()) {
    requireSameLengths(drawn[0], places);
    const components = lists.slice(5 * term, 5 * term + 4);
    const isFirst = term > 0 && components.every((component, axis) => component === lists[axis]);
    terms.push({ vectors: isFirst ? terms[0].vectors : interleaved(components), places: doublesOf(places.items) });
  }
  const out = scratch(Float64Array, terms[0].places.length);
  massesOfTwoOrThree(out, terms);
  const { offsets } = drawn[0];
  return { kind: "lists", offsets, items: numbersColumn(out), missing: missingRows(drawn, offsets.length - 1) };
}

/** The position of the pair or triple of the objects from `start` up to `end` whose mass is nearest the target. */
function nearestPosition(vectors: Float64Array, start: number, end: number, size: number, target: number): number {
  let best = Number.NaN;
  let least = Number.POSITIVE_INFINITY;
  // Only a squared mass between these can be nearer than the best so far, so most need no square root.
  let low = Number.NEGATIVE_INFINITY;
  let high = Number.POSITIVE_INFINITY;
  let position = 0;
  const last = 4 * end - 4;
  for (let a = 4 * start; a < last; a += 4) {
    // The loop over the last member adds it to the sum of the others: a and b, or a alone.
    for (let b = size === 2 ? a : a + 4; b <= (size === 2 ? a : last - 4); b += 4) {
      const px = b > a ? vectors[a] + vectors[b] : vectors[a];
      const py = b > a ? vectors[a + 1] + vectors[b + 1] : vectors[a + 1];
      const pz = b > a ? vectors[a + 2] + vectors[b + 2] : vectors[a + 2];
      const partEnergy = b > a ? vectors[a + 3] + vectors[b + 3] : vectors[a + 3];
      for (let c = b + 4; c <= last; c += 4, position++) {
        const x = px + vectors[c];
        const y = py + vectors[c + 1];
        const z = pz + vectors[c + 2];
        const energy = partEnergy + vectors[c + 3];
        const squared = energy * energy - x * x - y * y - z * z;
        if (+(squared < low) | +(squared > high)) continue;
        const distance = Math.abs(massOf(x, y, z, energy) - target);
        if (distance >= least && position > 0) continue;
        if (Number.isNaN(distance)) return Number.NaN;
        best = position;
        least = distance;
        low = target > least ? (1 - ROUNDING) * (target - least) * (target - least) : Number.NEGATIVE_INFINITY;
        high = (1 + ROUNDING) * (target + least) * (target + least);
      }
    }
  }
  return best;
}

function nearestCombination([sizes, target, ...columns]: Column[]): FlatColumn {
  const [size, targets, lists] = [constantOf(sizes), doublesOf(target as FlatColumn), columns as ListColumn[]];
  for (const list of lists) requireSameLengths(lists[0], list);
  const vectors = interleaved(lists.slice(1));
  const { offsets, missing } = lists[0];
  const out = scratch(Float64Array, targets.length);
  let longest = 0;
  for (let row = 0; row < out.length; row++) longest = Math.max(longest, offsets[row + 1] - offsets[row]);
  requireFewCombinations(binomial(longest, size));
  for (let row = 0; row < out.length; row++) {
    out[row] = missing?.[row]
      ? Number.NaN
      : nearestPosition(vectors, offsets[row] | 0, offsets[row + 1] | 0, size | 0, targets[row]);
  }
  return numbersColumn(out);
}

export const MOMENTUM: Builtin[] = [
  elementwise("vector px(pt, phi)", "", alongX),
  elementwise("vector py(pt, phi)", "", alongY),
  elementwise("vector pz(pt, eta)", "", alongZ),
  elementwise("vector length(x, y, z)", "", length),
  elementwise("vector mass(px, py, pz, energy)", "", mass),
  elementwise("vector mt2(ma, xa, ya, mb, xb, yb, x, y, invisible)", "", stransverse),
  internal(
    "nearest combination(size, target, shape, px, py, pz, energy)",
    () => ({ of: "position", list: false }),
    nearestCombination,
  ),
  internal("drawn mass(terms, …)", () => NUMBER_LIST, drawnMass),
];
