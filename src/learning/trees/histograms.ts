// Two ways for a team to add up the histograms of a level's new leaves. Sums are exact, so both give the same trees.
import { view } from "../../runtime/kernels.ts";
import { BAND_FEATURES, type BandLayout, FEATURE_BYTES, GRADIENTS, MOST_LEAVES } from "./chunks.ts";
import type { EventChunk, FoldData, TeamMember } from "./fold-data.ts";

/** Where one feature's bins have been added up: in a part for each new leaf, by one member or by several. */
export interface Parts {
  address: number;
  leafStride: number;
  memberStride: number;
  members: number;
}

export interface HistogramBuilder {
  /** Takes in a training chunk whose gradients have just been set. */
  addRoot(chunk: EventChunk): void;
  /** Moves the events of a training chunk into these new leaves, and takes them in. */
  addLeaves(index: number, leaves: number[]): void;
  /** A phase of the team, after all chunks are in. One member calls `use` for each feature, which empties its parts. */
  finish(leaves: number[], use: (feature: number, parts: Parts) => void): void;
}

/** With this many new leaves, the rows of each are too far apart for the processor to foresee. */
const SCATTERED_LEAVES = 4;

/** Each member adds whole chunks to its own parts, while they are in its cache. This suits few features. */
function byChunks({ team, buffers, scratch, kernels }: TeamMember, { chunks, features }: FoldData): HistogramBuilder {
  const [leafStride, memberStride] = [features * FEATURE_BYTES, buffers.parts.length / team.size];
  const own = buffers.parts.address + team.rank * memberStride;
  return {
    addRoot: ({ address, rows }) => kernels.addAllRows(address, features, rows, own),
    addLeaves(index, leaves) {
      const { address, rows } = chunks[index];
      if (leaves.length >= SCATTERED_LEAVES) kernels.prefetch(address, features);
      for (let part = 0; part < leaves.length; part++) {
        kernels.applySplit(address, rows, scratch.splits.address, leaves[part] - 1);
        const count = kernels.listRows(address, rows, leaves[part], buffers.places.address, scratch.rows.address);
        kernels.addListedRows(address, features, scratch.rows.address, count, own + part * leafStride);
      }
    },
    finish: (_, use) =>
      team.share(features, (feature) =>
        use(feature, {
          address: buffers.parts.address + feature * FEATURE_BYTES,
          leafStride,
          memberStride,
          members: team.size,
        }),
      ),
  };
}

/** One band of this many chunks stays in a core's cache while one leaf after another is added up. */
const RUN_CHUNKS = 2;

/** Each member takes a band of features through all chunks, as the histograms of all features would not fit its cache. */
function byBands(
  { team, buffers, scratch, kernels }: TeamMember,
  { chunks, trainingChunks, features }: FoldData,
  { listedRows, listedGradients, bands }: BandLayout,
): HistogramBuilder {
  const leafStride = BAND_FEATURES * FEATURE_BYTES;
  const own = buffers.parts.address + (team.rank * buffers.parts.length) / team.size;
  const listEnds = view(buffers.memory, buffers.listEnds);
  const gathered = scratch.staging.address;

  const addListed = (index: number, band: number, part: number): void => {
    const { address } = chunks[index];
    const first = listEnds[index * MOST_LEAVES + part];
    const count = listEnds[index * MOST_LEAVES + part + 1] - first;
    kernels.gatherRows(address + band, address + listedRows + 2 * first, count, gathered);
    kernels.addBand(gathered, address + listedGradients + 8 * first, count, own + part * leafStride);
  };
  const addRun = (first: number, band: number, leaves: number[]): void => {
    const end = Math.min(first + RUN_CHUNKS, trainingChunks);
    for (let part = 0; part < leaves.length; part++) {
      for (let index = first; index < end; index++) {
        const { address, rows } = chunks[index];
        if (leaves[part] === 0) kernels.addBand(address + band, address + GRADIENTS, rows, own);
        else addListed(index, band, part);
      }
    }
  };
  return {
    addRoot() {},
    addLeaves(index, leaves) {
      const { address, rows } = chunks[index];
      let end = 0;
      for (let part = 0; part < leaves.length; part++) {
        kernels.applySplit(address, rows, scratch.splits.address, leaves[part] - 1);
        end += kernels.listRows(address, rows, leaves[part], buffers.places.address, address + listedRows + 2 * end);
        listEnds[index * MOST_LEAVES + part + 1] = end;
      }
      kernels.gatherRows(address + GRADIENTS, address + listedRows, end, address + listedGradients);
    },
    finish: (leaves, use) =>
      team.share(bands.length, (item) => {
        // Levels go to and fro, so that each begins with the bands that are still in the cache.
        const band = (32 - Math.clz32(leaves[0])) % 2 ? bands.length - 1 - item : item;
        for (let first = 0; first < trainingChunks; first += RUN_CHUNKS) addRun(first, bands[band], leaves);
        for (let place = 0; place < BAND_FEATURES; place++) {
          const [feature, address] = [band * BAND_FEATURES + place, own + place * FEATURE_BYTES];
          if (feature < features) use(feature, { address, leafStride, memberStride: 0, members: 1 });
          // The last band's spare places have bin 0 in every row, and their sums must not reach the next band's features.
          else
            for (const part of leaves.keys())
              view(buffers.memory, { type: "f64", address: address + part * leafStride, length: 2 }).fill(0);
        }
      }),
  };
}

export const histogramBuilder = (member: TeamMember, data: FoldData): HistogramBuilder =>
  member.buffers.banded ? byBands(member, data, member.buffers.banded) : byChunks(member, data);
