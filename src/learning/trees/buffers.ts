import { MemoryLayout, type MemoryRegion } from "../../runtime/kernels.ts";
import type { TrainingSet } from "../learner.ts";
import { TEAM_STATE_LENGTH } from "../team.ts";
import {
  BAND_FEATURES,
  type BandLayout,
  bandLayout,
  CHUNK_ROWS,
  chunkBytes,
  EDGE_TABLE_LENGTH,
  FEATURE_BYTES,
  MOST_LEAVES,
  SPLIT_LENGTH,
} from "./chunks.ts";

/** A fold's model has four groups of events: training background and signal, then validation background and signal. */
export const GROUPS = 4;
/** The f64 that `findSplit` writes. */
export const SPLIT_INFO_LENGTH = 8;

/** What each member of a team has to itself. */
export interface Scratch {
  staging: MemoryRegion<"f32">;
  rows: MemoryRegion<"u16">;
  splits: MemoryRegion<"i32">;
  values: MemoryRegion<"f32">;
}

/** The memory in which a team trains one fold after another. It can be sent to other threads. */
export interface SharedBuffers {
  memory: WebAssembly.Memory;
  teamState: MemoryRegion<"i32">;
  /** The fold's events, group by group. */
  events: MemoryRegion<"u32">;
  edges: MemoryRegion<"f32">;
  chunks: MemoryRegion<"u8">;
  /** From one chunk to the next. */
  chunkStride: number;
  /** Present where the members share out bands of features, and not chunks. */
  banded?: BandLayout;
  /** The loss of each chunk. */
  chunkLosses: MemoryRegion<"f64">;
  /** With bands, where each new leaf's listed rows end in each chunk. */
  listEnds: MemoryRegion<"u16">;
  /** One for each leaf that may yet be split. */
  histograms: MemoryRegion<"u8">;
  /** For each member, its part of the histogram of each new leaf of a level. */
  parts: MemoryRegion<"u8">;
  /** For each leaf and feature. */
  splitInfos: MemoryRegion<"f64">;
  places: MemoryRegion<"u16">;
  scratches: Scratch[];
}

/** For each fold, the number of events in each group of its model. */
export function groupSizes({ labels, folds, validation, foldCount }: TrainingSet): number[][] {
  const counts = new Int32Array(256 * GROUPS);
  for (let event = 0; event < labels.length; event++) {
    counts[GROUPS * folds[event] + 2 * validation[event] + labels[event]]++;
  }
  const totals = new Array<number>(GROUPS).fill(0);
  counts.forEach((count, index) => {
    totals[index % GROUPS] += count;
  });
  return Array.from({ length: foldCount }, (_, fold) =>
    totals.map((all, group) => all - counts[GROUPS * fold + group]),
  );
}

export interface BufferSizes {
  events: number;
  features: number;
  depth: number;
  members: number;
}

/** With fewer features, a chunk and its histograms stay in a core's cache, and bands gain nothing. */
const LEAST_BANDED_FEATURES = 24;
/** With fewer bands for each member, some would stand idle. */
const BANDS_A_MEMBER = 2;
/** Bands double the memory for bins, so the largest trainings do without. */
const MOST_BANDED_BYTES = 2 ** 30;

export function allocateBuffers({ events, features, depth, members }: BufferSizes): SharedBuffers {
  const chunks = Math.ceil(events / CHUNK_ROWS) + GROUPS;
  const leaves = Math.min(2 ** (depth - 1), MOST_LEAVES);
  const bands = bandLayout(features);
  const hasRoom = chunks * bands.end < MOST_BANDED_BYTES;
  const banded =
    hasRoom && features >= LEAST_BANDED_FEATURES && bands.bands.length >= BANDS_A_MEMBER * members ? bands : undefined;
  const chunkStride = banded?.end ?? chunkBytes(features);
  const layout = new MemoryLayout();
  const regions = {
    teamState: layout.reserve("i32", TEAM_STATE_LENGTH),
    events: layout.reserve("u32", events),
    edges: layout.reserve("f32", features * EDGE_TABLE_LENGTH),
    chunks: layout.reserve("u8", chunks * chunkStride),
    chunkLosses: layout.reserve("f64", chunks),
    listEnds: layout.reserve("u16", banded ? chunks * MOST_LEAVES : 0),
    histograms: layout.reserve("u8", leaves * features * FEATURE_BYTES),
    parts: layout.reserve("u8", members * Math.ceil(leaves / 2) * (banded ? BAND_FEATURES : features) * FEATURE_BYTES),
    splitInfos: layout.reserve("f64", leaves * features * SPLIT_INFO_LENGTH),
    places: layout.reserve("u16", 256 * 8),
    scratches: Array.from({ length: members }, () => ({
      staging: layout.reserve("f32", 2 * CHUNK_ROWS),
      rows: layout.reserve("u16", CHUNK_ROWS),
      splits: layout.reserve("i32", MOST_LEAVES * SPLIT_LENGTH),
      values: layout.reserve("f32", MOST_LEAVES),
    })),
  };
  return {
    ...regions,
    chunkStride,
    banded,
    memory: layout.allocate(`Training trees with ${features} features`, events),
  };
}
