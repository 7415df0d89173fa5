// The loops behind four-vectors.
import { numbersColumn } from "../build-columns.ts";
import type { Column, ListColumn, Numbers } from "../columns.ts";
import { numbersOf } from "../rows.ts";
import { doublesOf, missingRows, requireSameLengths } from "./broadcast.ts";
import { type Builtin, internal, type Loop, NUMBER_LIST } from "./builtin.ts";
import { elementwise } from "./elementwise.ts";
import { stransverseMass } from "./mt2.ts";

const alongX: Loop = (out, pt, phi) => {
  for (let i = 0; i < out.length; i++) out[i] = pt[i] * Math.cos(phi[i]);
};
const alongY: Loop = (out, pt, phi) => {
  for (let i = 0; i < out.length; i++) out[i] = pt[i] * Math.sin(phi[i]);
};
/** One exponential takes half the time of Math.sinh, and is as precise beside pT. */
const alongZ: Loop = (out, pt, eta) => {
  for (let i = 0; i < out.length; i++) {
    const exponential = Math.exp(eta[i]);
    out[i] = 0.5 * pt[i] * (exponential - 1 / exponential);
  }
};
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

/** Sums of this many combinations at a time, as px, py, pz and E side by side, stay in the first-level cache. */
const BLOCK = 512;
const sums = new Float64Array(4 * BLOCK);

function addDrawn([x, y, z, energy]: Float64Array[], places: Numbers, start: number, count: number): void {
  for (let i = 0; i < count; i++) {
    const place = places[start + i] | 0;
    sums[4 * i] += x[place];
    sums[4 * i + 1] += y[place];
    sums[4 * i + 2] += z[place];
    sums[4 * i + 3] += energy[place];
    if (Number.isNaN(places[start + i])) sums[4 * i + 3] = Number.NaN;
  }
}

/** The mass of each combination, with no array of its components. Each term is px, py, pz, E and its places in them. */
function drawnMass(args: Column[]): ListColumn {
  const lists = args as ListColumn[];
  const drawn = lists.filter((_, index) => index % 5 === 4);
  const terms = drawn.map((places, term) => {
    requireSameLengths(drawn[0], places);
    const components = lists.slice(5 * term, 5 * term + 4).map(({ items }) => doublesOf(items));
    return { components, places: numbersOf(places.items) };
  });
  const out = new Float64Array(terms[0].places.length);
  for (let start = 0; start < out.length; start += BLOCK) {
    const count = Math.min(BLOCK, out.length - start);
    sums.fill(0);
    for (const { components, places } of terms) addDrawn(components, places, start, count);
    for (let i = 0; i < count; i++)
      out[start + i] = massOf(sums[4 * i], sums[4 * i + 1], sums[4 * i + 2], sums[4 * i + 3]);
  }
  const { offsets } = drawn[0];
  return { kind: "lists", offsets, items: numbersColumn(out), missing: missingRows(drawn, offsets.length - 1) };
}

export const MOMENTUM: Builtin[] = [
  elementwise("vector px(pt, phi)", "", alongX),
  elementwise("vector py(pt, phi)", "", alongY),
  elementwise("vector pz(pt, eta)", "", alongZ),
  elementwise("vector length(x, y, z)", "", length),
  elementwise("vector mass(px, py, pz, energy)", "", mass),
  elementwise("vector mt2(ma, xa, ya, mb, xb, yb, x, y, invisible)", "", stransverse),
  internal("drawn mass(terms, …)", () => NUMBER_LIST, drawnMass),
];
