import { loadKernels, type MemoryRegion, view } from "../../runtime/kernels.ts";
import { equalCountEdges } from "../edges.ts";
import { gatherInto } from "../indices.ts";
import type { Features } from "../learner.ts";

/** The sizes and offsets that kernels/layout.ts describes. */
export const CHUNK_ROWS = 8192;
const STRIDE = CHUNK_ROWS + 64;
const WEIGHTS = 4 * STRIDE;
export const GRADIENTS = 8 * STRIDE;
const BINS = 17 * STRIDE;
export const BAND_FEATURES = 8;
export const FEATURE_BYTES = 256 * 16;
export const SPLIT_LENGTH = 4;
export const MOST_LEAVES = 256;
/** The floats that `findBins` reads for each feature. */
export const EDGE_TABLE_LENGTH = 256 + 16;

/** The exports of kernels/index.ts. Arrays are given by their addresses. */
export interface TreeKernels {
  findBins(values: number, count: number, edges: number, bins: number): void;
  setGradients(chunk: number, rows: number, label: number, scratch: number): number;
  addAllRows(chunk: number, features: number, rows: number, histogram: number): void;
  prefetch(chunk: number, features: number): number;
  fillBand(chunk: number, feature: number, width: number, rows: number, band: number): void;
  addBand(band: number, gradients: number, count: number, histogram: number): void;
  gatherRows(source: number, list: number, count: number, to: number): void;
  addListedRows(chunk: number, features: number, list: number, count: number, histogram: number): void;
  gatherParts(bins: number, parts: number, stride: number, count: number): void;
  subtractBins(parent: number, child: number): void;
  applySplit(chunk: number, rows: number, splits: number, index: number): void;
  finishTree(chunk: number, rows: number, splits: number, first: number, count: number, values: number): void;
  listRows(chunk: number, rows: number, leaf: number, table: number, list: number): number;
  tabulatePlaces(table: number): void;
  findSplit(bins: number, ridge: number, splitInfo: number): void;
}

export const loadTreeKernels = (memory: WebAssembly.Memory): TreeKernels => loadKernels("trees", memory);

export const chunkBytes = (features: number): number => BINS + features * STRIDE;

/** What follows a training chunk's columns, in bytes from its start. */
export interface BandLayout {
  /** u16: the rows of a level's new leaves, one leaf after another. */
  listedRows: number;
  /** A copy of those rows' gradients and hessians, which every band then reads in order. */
  listedGradients: number;
  bands: number[];
  end: number;
}

export function bandLayout(features: number): BandLayout {
  const listedRows = chunkBytes(features);
  const startOf = (band: number): number => listedRows + (10 + band * BAND_FEATURES) * STRIDE;
  const bands = Array.from({ length: Math.ceil(features / BAND_FEATURES) }, (_, band) => startOf(band));
  return { listedRows, listedGradients: listedRows + 2 * STRIDE, bands, end: startOf(bands.length) };
}

/** The rows that these events take up, in whole cache lines. */
export const rowsFor = (events: Uint32Array): number => (events.length + 63) & ~63;

export const chunkLogits = (memory: WebAssembly.Memory, chunk: number): Float32Array =>
  view(memory, { type: "f32", address: chunk, length: CHUNK_ROWS });

export const chunkWeights = (memory: WebAssembly.Memory, chunk: number): Float32Array =>
  chunkLogits(memory, chunk + WEIGHTS);

/** One feature's table for `findBins`, from a sample of its values. */
export function edgeTable(sample: Float32Array): Float32Array {
  const table = new Float32Array(EDGE_TABLE_LENGTH).fill(Number.NaN);
  table.set(equalCountEdges(sample, 255));
  for (let group = 0; group < 16; group++) table[256 + group] = table[16 * group + 15];
  return table;
}

/** What a thread needs to turn features into bins. */
export interface Binner {
  memory: WebAssembly.Memory;
  kernels: TreeKernels;
  /** A table for each feature. */
  edges: MemoryRegion<"f32">;
  staging: MemoryRegion<"f32">;
}

/** Puts the bins of these events in a chunk. */
export function fillChunk(binner: Binner, chunk: number, features: Features, events: Uint32Array): void {
  const { memory, kernels, edges, staging } = binner;
  features.forEach((values, feature) => {
    gatherInto(values, events, view(memory, staging));
    const table = edges.address + 4 * feature * EDGE_TABLE_LENGTH;
    kernels.findBins(staging.address, events.length, table, chunk + BINS + feature * STRIDE);
  });
}
