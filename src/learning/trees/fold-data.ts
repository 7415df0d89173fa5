import { sum } from "../../numerics/vectors.ts";
import { view } from "../../runtime/kernels.ts";
import { evenlySpaced, pick } from "../edges.ts";
import type { TrainingSet } from "../learner.ts";
import {
  CHUNK_ROWS,
  chunkBytes,
  chunkWeights,
  EDGE_TABLE_LENGTH,
  edgeTable,
  fillChunk,
  rowsFor,
  type TreeKernels,
} from "./chunks.ts";
import type { Crew } from "./crew.ts";
import type { Bench, Workshop } from "./workshop.ts";

/** One thread's view of the training. */
export interface Member {
  crew: Crew;
  workshop: Workshop;
  bench: Bench;
  kernels: TreeKernels;
}

/** Events of one group. */
export interface Chunk {
  address: number;
  events: Uint32Array;
  rows: number;
  /** -1 for signal and 1 for background. */
  sign: number;
}

/** A fold's events, binned in the workshop. Weights are in the kernels' units. */
export interface FoldData {
  features: number;
  /** Those to train on, and then those to validate on. */
  chunks: Chunk[];
  trainingChunks: number;
  /** The sum of the weights in each chunk. */
  weights: number[];
  /** What is added to a leaf's hessian, and the least that it may be. */
  ridge: number;
}

/** Bin edges come from at most this many events of each class. */
const SAMPLE_SIZE = Number(process.env.SAMPLE ?? 8192);
/** The ridge is the weight that this share of events fall below, so light events can have leaves of their own. */
const LIGHT_SHARE = Number(process.env.LIGHT ?? 0.1);

function listEvents({ labels, folds, validation }: TrainingSet, fold: number, group: number, list: Uint32Array): void {
  // Every event is written, and only those of the group are kept: a branch on the fold could not be predicted.
  const first = labels.indexOf(group & 1);
  for (let event = first, row = 0; row < list.length; event++) {
    list[row] = event;
    row += Number(folds[event] !== fold) & Number(2 * validation[event] + labels[event] === group);
  }
}

const evenSample = (events: Uint32Array): number[] =>
  Array.from(evenlySpaced(events.length, SAMPLE_SIZE), (index) => events[index]);

function lightWeight(weights: Float32Array, sample: Uint32Array): number {
  const sorted = pick(weights, sample).map(Math.abs).sort();
  const zeros = sorted.lastIndexOf(0) + 1;
  return sorted[zeros + Math.floor(LIGHT_SHARE * (sorted.length - zeros))] ?? 1;
}

function cutIntoChunks(groups: Uint32Array[], address: number, features: number): Chunk[] {
  const pieces = groups.flatMap((events, group) => {
    const count = Math.ceil(events.length / CHUNK_ROWS);
    const start = (piece: number): number => Math.floor((piece * events.length) / count);
    const sign = group % 2 === 1 ? -1 : 1;
    return Array.from({ length: count }, (_, piece) => ({
      events: events.subarray(start(piece), start(piece + 1)),
      sign,
    }));
  });
  return pieces.map((piece, index) => ({
    ...piece,
    rows: rowsFor(piece.events),
    address: address + index * chunkBytes(features),
  }));
}

function fillWeights(source: Float32Array, events: Uint32Array, unit: number, target: Float32Array): void {
  for (let row = 0; row < events.length; row++) target[row] = unit * source[events[row]];
  target.fill(0, events.length);
}

/** The factor that makes the sizes of all the weights sum to 2^52. */
export function weightUnit(weights: Float32Array): number {
  let total = 0;
  for (let event = 0; event < weights.length; event++) total += Math.abs(weights[event]);
  return 2 ** 52 / total;
}

/** What every member is told of a fold. */
export interface FoldOrder {
  data: TrainingSet;
  fold: number;
  groupSizes: number[];
  weightUnit: number;
}

/** Bins the events that a fold's model sees, by edges from its training events alone. */
export function loadFold({ crew, workshop, bench, kernels }: Member, order: FoldOrder): FoldData {
  const { data, fold, groupSizes, weightUnit: unit } = order;
  const { memory, edges } = workshop;
  const features = data.features.length;
  const start = (group: number): number => sum(groupSizes.slice(0, group));
  const groups = groupSizes.map((_, group) => view(memory, workshop.events).subarray(start(group), start(group + 1)));
  crew.share(groups.length, (group) => listEvents(data, fold, group, groups[group]));

  const sample = Uint32Array.from(groups.slice(0, 2).flatMap(evenSample));
  crew.share(features, (feature) => {
    view(memory, edges).set(edgeTable(pick(data.features[feature], sample)), feature * EDGE_TABLE_LENGTH);
  });

  const chunks = cutIntoChunks(groups, workshop.chunks.address, features);
  const tallies = view(memory, workshop.tallies).subarray(0, chunks.length);
  crew.share(chunks.length, (index) => {
    const { address, events } = chunks[index];
    fillChunk({ memory, kernels, edges, staging: bench.staging }, address, data.features, events);
    fillWeights(data.weights, events, unit, chunkWeights(memory, address));
    tallies[index] = sum(chunkWeights(memory, address));
  });
  const weights = [...tallies];
  // The tallies are about to hold losses, so no member may go on until all have read them.
  crew.share(0, () => {});
  const trainingChunks = cutIntoChunks(groups.slice(0, 2), 0, features).length;
  const ridge = Math.max(1, Number(process.env.RIDGE ?? 1) * unit * lightWeight(data.weights, sample));
  return { features, chunks, trainingChunks, weights, ridge };
}
