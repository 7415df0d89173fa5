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

/** The mass of the vectors at `a`, `b` and, unless it is negative, `c`. */
function massAt(vectors: Float64Array, a: number, b: number, c: number): number {
  const x = vectors[a] + vectors[b];
  const y = vectors[a + 1] + vectors[b + 1];
  const z = vectors[a + 2] + vectors[b + 2];
  const energy = vectors[a + 3] + vectors[b + 3];
  if (c < 0) return massOf(x, y, z, energy);
  return massOf(x + vectors[c], y + vectors[c + 1], z + vectors[c + 2], energy + vectors[c + 3]);
}

/** The position of the pair, of `count` vectors from `first` on, whose mass is nearest the target. */
function nearestPair(vectors: Float64Array, first: number, count: number, target: number): number {
  let best = Number.NaN;
  let least = Number.POSITIVE_INFINITY;
  for (let a = 0, position = 0; a < count; a++) {
    for (let b = a + 1; b < count; b++, position++) {
      const distance = Math.abs(massAt(vectors, first + 4 * a, first + 4 * b, -1) - target);
      if (distance >= least && position > 0) continue;
      if (Number.isNaN(distance)) return Number.NaN;
      best = position;
      least = distance;
    }
  }
  return best;
}

/**
 * Fills a table, `count` wide, with 2 a·b + (a² + b²) / 2 for each pair, so that the three pairs of a triple add up to
 * its squared mass. Gives the sum of the squares of all components, which sets the scale of rounding.
 */
function fillPairShares(shares: Float64Array, vectors: Float64Array, first: number, count: number): number {
  let size = 0;
  for (let a = count - 1; a >= 0; a--) {
    const x = vectors[first + 4 * a];
    const y = vectors[first + 4 * a + 1];
    const z = vectors[first + 4 * a + 2];
    const energy = vectors[first + 4 * a + 3];
    const half = (energy * energy - x * x - y * y - z * z) / 2;
    size += energy * energy + x * x + y * y + z * z;
    shares[a * count + a] = half;
    for (let b = a + 1, at = first + 4 * b; b < count; b++, at += 4) {
      const product = energy * vectors[at + 3] - x * vectors[at] - y * vectors[at + 1] - z * vectors[at + 2];
      shares[a * count + b] = 2 * product + half + shares[b * count + b];
    }
  }
  return size;
}

/** The same as `nearestPair` for triples, most of which are ruled out by two additions. */
function nearestTriple(
  vectors: Float64Array,
  first: number,
  count: number,
  target: number,
  shares: Float64Array,
): number {
  const size = fillPairShares(shares, vectors, first, count);
  let best = Number.NaN;
  let least = Number.POSITIVE_INFINITY;
  // Only a squared mass within `reach` of `middle` can be nearer than the best so far.
  let middle = 0;
  let reach = Number.POSITIVE_INFINITY;
  for (let a = 0, position = 0; a + 2 < count; a++) {
    for (let b = a + 1; b + 1 < count; b++) {
      const ofPair = shares[a * count + b];
      for (let c = b + 1; c < count; c++, position++) {
        if (Math.abs(ofPair + shares[a * count + c] + shares[b * count + c] - middle) > reach) continue;
        const distance = Math.abs(massAt(vectors, first + 4 * a, first + 4 * b, first + 4 * c) - target);
        if (distance >= least && position > 0) continue;
        if (Number.isNaN(distance)) return Number.NaN;
        best = position;
        least = distance;
        // A window that reaches down to zero takes in the spacelike sums too, some of which count as massless.
        middle = target > least ? target * target + least * least : 0;
        reach = (Math.abs(target) + least) ** 2 - middle + 4 * ROUNDING * size;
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
  const shares = scratch(Float64Array, size === 3 ? longest * longest : 0);
  for (let row = 0; row < out.length; row++) {
    const first = (4 * offsets[row]) | 0;
    const count = (offsets[row + 1] - offsets[row]) | 0;
    if (missing?.[row]) out[row] = Number.NaN;
    else if (size === 2) out[row] = nearestPair(vectors, first, count, targets[row]);
    else out[row] = nearestTriple(vectors, first, count, targets[row], shares);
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
