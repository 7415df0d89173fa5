import { view } from "../../runtime/kernels.ts";
import { FEATURE_BYTES, MOST_LEAVES, SPLIT_LENGTH } from "./chunks.ts";
import type { FoldData, Member } from "./fold-data.ts";
import type { BoostingSettings, Tree } from "./forest.ts";
import { CANDIDATE_LENGTH } from "./workshop.ts";

/** Places within a candidate; see kernels/splitting.ts. */
const [GAIN, FIRST_BIN, BIN_COUNT, MOVED, STAYED] = [0, 1, 2, 4, 6];
/** With this many new leaves, the rows of each are too far apart for the processor to foresee. */
const SCATTERED_LEAVES = 4;

/**
 * Grows trees level by level. The members of a crew share out the passes over chunks and the searches of features.
 * Sums are exact, so each then makes the same choices for itself, whoever did which part.
 */
export class Grower {
  readonly #member: Member;
  readonly #data: FoldData;
  readonly #settings: BoostingSettings;
  readonly #histogramBytes: number;
  /** From one member's parts of the histograms to the next's. */
  readonly #partStride: number;
  readonly #candidates: Float64Array;
  readonly #splits: Int32Array;
  readonly #values: Float32Array;
  /** The number of splits in the current tree, and how many of them the training chunks have been through. */
  #size = 0;
  #applied = 0;
  #passes = 0;

  constructor(member: Member, data: FoldData, settings: BoostingSettings) {
    const { workshop, bench, crew } = member;
    this.#member = member;
    this.#data = data;
    this.#settings = settings;
    this.#histogramBytes = data.features * FEATURE_BYTES;
    this.#partStride = workshop.parts.length / crew.size;
    this.#candidates = view(workshop.memory, workshop.candidates);
    this.#splits = view(workshop.memory, bench.splits);
    this.#values = view(workshop.memory, bench.values).fill(0);
  }

  /** Adds the last tree to the logits and prepares the next one's root. It gives the loss of each chunk. */
  advance(): number[] {
    const { workshop, bench, kernels } = this.#member;
    const { chunks, features } = this.#data;
    const tallies = view(workshop.memory, workshop.tallies);
    this.#pass(chunks.length, (index) => {
      const { address, rows, label, trains } = chunks[index];
      const applied = trains ? this.#applied : 0;
      kernels.finishTree(address, rows, bench.splits.address, applied, this.#size, bench.values.address);
      tallies[index] = kernels.setGradients(address, rows, label, bench.staging.address);
      if (trains) kernels.addAllRows(address, features, rows, this.#ownPart(0));
    });
    const losses = Array.from(tallies.subarray(0, chunks.length));
    this.#size = 0;
    this.#applied = 0;
    this.#values[0] = 0;
    this.#search([0]);
    return losses;
  }

  grow(): Tree {
    let open = [0];
    for (let level = 1; ; level++) {
      const parents = this.#splitBest(open);
      if (parents.length === 0 || level === this.#settings.depth || this.#size === MOST_LEAVES - 1) break;
      const children = parents.map((_, index) => this.#applied + index + 1);
      this.#addUp(children);
      this.#search(children);
      open = [...parents, ...children];
    }
    return { splits: this.#splits.slice(0, SPLIT_LENGTH * this.#size), values: this.#values.slice(0, this.#size + 1) };
  }

  /** Passes go to and fro, so that each begins with the chunks that are still in the cache. */
  #pass(chunks: number, work: (index: number) => void): void {
    const isBackwards = this.#passes++ % 2 === 1;
    this.#member.crew.share(chunks, (item) => work(isBackwards ? chunks - 1 - item : item));
  }

  #ownPart(index: number): number {
    const { workshop, crew } = this.#member;
    return workshop.parts.address + crew.rank * this.#partStride + index * this.#histogramBytes;
  }

  /** Moves events into the new leaves, and adds them to this member's parts of those leaves' histograms. */
  #addUp(children: number[]): void {
    const { workshop, bench, kernels } = this.#member;
    const { chunks, trainingChunks, features } = this.#data;
    this.#pass(trainingChunks, (index) => {
      const { address, rows } = chunks[index];
      if (children.length >= SCATTERED_LEAVES) kernels.prefetch(address, features);
      for (let part = 0; part < children.length; part++) {
        const leaf = children[part];
        kernels.applySplit(address, rows, bench.splits.address, leaf - 1);
        const count = kernels.listRows(address, rows, leaf, workshop.places.address, bench.rows.address);
        kernels.addListedRows(address, features, bench.rows.address, count, this.#ownPart(part));
      }
    });
    this.#applied = this.#size;
  }

  /** Completes the histograms of new leaves and of the leaves that they came from, and finds their candidates. */
  #search(newLeaves: number[]): void {
    const { crew, workshop, kernels } = this.#member;
    const { features, ridge } = this.#data;
    crew.share(features, (feature) => {
      const bins = (leaf: number): number => workshop.histograms.address + (leaf * features + feature) * FEATURE_BYTES;
      const find = (leaf: number): void =>
        kernels.findSplit(bins(leaf), ridge, workshop.candidates.address + 8 * this.#candidate(leaf, feature));
      newLeaves.forEach((leaf, part) => {
        const parts = workshop.parts.address + part * this.#histogramBytes + feature * FEATURE_BYTES;
        kernels.gatherParts(bins(leaf), parts, this.#partStride, crew.size);
        find(leaf);
        if (leaf === 0) return;
        const parent = this.#splits[SPLIT_LENGTH * (leaf - 1)];
        kernels.subtractBins(bins(parent), bins(leaf));
        find(parent);
      });
    });
  }

  #candidate(leaf: number, feature: number): number {
    return (leaf * this.#data.features + feature) * CANDIDATE_LENGTH;
  }

  #bestOf(leaf: number): { leaf: number; feature: number; gain: number } {
    const best = { leaf, feature: 0, gain: 0 };
    for (let feature = 0; feature < this.#data.features; feature++) {
      const gain = this.#candidates[this.#candidate(leaf, feature) + GAIN];
      if (gain > best.gain) Object.assign(best, { feature, gain });
    }
    return best;
  }

  /** Splits the leaves that gain by it, best first while the tree has room, and gives those leaves. */
  #splitBest(open: number[]): number[] {
    const chosen = open
      .map((leaf) => this.#bestOf(leaf))
      .filter(({ gain }) => gain > 0)
      .sort((first, second) => second.gain - first.gain)
      .slice(0, MOST_LEAVES - 1 - this.#size);
    const candidates = this.#candidates;
    const step = (sums: number): number =>
      (-this.#settings.learningRate * candidates[sums]) / (candidates[sums + 1] + this.#data.ridge);
    for (const { leaf, feature } of chosen) {
      const at = this.#candidate(leaf, feature);
      this.#splits.set(
        [leaf, feature, candidates[at + FIRST_BIN], candidates[at + BIN_COUNT]],
        SPLIT_LENGTH * this.#size,
      );
      this.#values[leaf] = step(at + STAYED);
      this.#values[++this.#size] = step(at + MOVED);
    }
    return chosen.map(({ leaf }) => leaf);
  }
}
