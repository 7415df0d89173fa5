import { Layout, type Region } from "../../runtime/kernels.ts";
import { CREW_STATE_LENGTH } from "../crew.ts";
import type { TrainingSet } from "../learner.ts";
import { CHUNK_ROWS, chunkBytes, EDGE_TABLE_LENGTH, FEATURE_BYTES, MOST_LEAVES, SPLIT_LENGTH } from "./chunks.ts";

/** A fold's model has four groups of events: training background and signal, then validation background and signal. */
export const GROUPS = 4;
/** The f64 that `findSplit` writes. */
export const CANDIDATE_LENGTH = 8;

/** What each member of a crew has to itself. */
export interface Bench {
  staging: Region<"f32">;
  rows: Region<"u16">;
  splits: Region<"i32">;
  values: Region<"f32">;
}

/** The memory in which a crew trains one fold after another. It can be sent to other threads. */
export interface Workshop {
  memory: WebAssembly.Memory;
  crewState: Region<"i32">;
  /** The fold's events, group by group. */
  events: Region<"u32">;
  edges: Region<"f32">;
  chunks: Region<"u8">;
  /** One number for each chunk. */
  tallies: Region<"f64">;
  /** One for each leaf that may yet be split. */
  histograms: Region<"u8">;
  /** For each member, its part of the histogram of each new leaf of a level. */
  parts: Region<"u8">;
  /** For each leaf and feature. */
  candidates: Region<"f64">;
  places: Region<"u16">;
  benches: Bench[];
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

export interface WorkshopSize {
  events: number;
  features: number;
  depth: number;
  members: number;
}

export function makeWorkshop({ events, features, depth, members }: WorkshopSize): Workshop {
  const chunks = Math.ceil(events / CHUNK_ROWS) + GROUPS;
  const leaves = Math.min(2 ** (depth - 1), MOST_LEAVES);
  const layout = new Layout();
  const regions = {
    crewState: layout.reserve("i32", CREW_STATE_LENGTH),
    events: layout.reserve("u32", events),
    edges: layout.reserve("f32", features * EDGE_TABLE_LENGTH),
    chunks: layout.reserve("u8", chunks * chunkBytes(features)),
    tallies: layout.reserve("f64", chunks),
    histograms: layout.reserve("u8", leaves * features * FEATURE_BYTES),
    parts: layout.reserve("u8", members * Math.ceil(leaves / 2) * features * FEATURE_BYTES),
    candidates: layout.reserve("f64", leaves * features * CANDIDATE_LENGTH),
    places: layout.reserve("u16", 256 * 8),
    benches: Array.from({ length: members }, () => ({
      staging: layout.reserve("f32", CHUNK_ROWS),
      rows: layout.reserve("u16", CHUNK_ROWS),
      splits: layout.reserve("i32", MOST_LEAVES * SPLIT_LENGTH),
      values: layout.reserve("f32", MOST_LEAVES),
    })),
  };
  return { ...regions, memory: layout.allocate(`Training trees with ${features} features`, events) };
}
