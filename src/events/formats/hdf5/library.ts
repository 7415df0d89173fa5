import path from "node:path";
import { Dataset, File, Group, type Metadata, ready } from "h5wasm/node";
import { assetPath } from "../../../runtime/assets.ts";
import { messageOf } from "../../../runtime/errors.ts";
import { Damage } from "../damage.ts";
import type { RowRange } from "../ranged-file.ts";
import { requireBlockSize } from "../source.ts";

export const hdf5 = await ready;
// By default the library prints an error and carries on with whatever is in memory.
hdf5.activate_throwing_error_handler();
hdf5.insert_plugin_search_path(assetPath("hdf5-filters"), 0);

const DEEPEST_GROUP = 32;
const MOST_OBJECTS = 100_000;

/** Calls the library, whose errors are a stack of messages that ends with the cause. */
export function guarded<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    if (error instanceof Damage) throw error;
    const cause = [...messageOf(error).matchAll(/in \w+\(\): (.*)/g)].at(-1)?.[1];
    throw new Damage(`HDF5 reports "${cause ?? messageOf(error)}"`);
  }
}

export const openFile = (file: string): File => guarded(() => new File(path.resolve(file), "r"));

/** A text or numeric attribute, as text. */
export const attributeOf = (owner: Group | Dataset, name: string): string | undefined =>
  guarded(() =>
    hdf5.get_attribute_names(owner.file_id, owner.path).includes(name)
      ? String(owner.get_attribute(name, true))
      : undefined,
  );

/** The datasets under a group, but for those in groups that `enters` turns down. Links to other files are left. */
export function datasetsUnder(top: Group, enters: (group: Group) => boolean): Dataset[] {
  let visited = 0;
  const walk = (group: Group, depth: number): Dataset[] =>
    group.keys().flatMap((name) => {
      if (depth > DEEPEST_GROUP || ++visited > MOST_OBJECTS) throw new Damage("its groups contain themselves");
      const member = group.get(name);
      if (member instanceof Dataset) return [member];
      return member instanceof Group && enters(member) ? walk(member, depth + 1) : [];
    });
  return guarded(() => (enters(top) ? walk(top, 0) : []));
}

/** Reads ranges of a dataset's rows as bytes. Values of varying length point into the library's memory. */
export class RowReader {
  readonly #dataset: Dataset;
  readonly #metadata: Metadata;
  /** The last rows read, which are kept until the next, so that what they point to stays valid. */
  #held?: { pointer: number; count: bigint[] };

  constructor(dataset: Dataset, metadata: Metadata) {
    this.#dataset = dataset;
    this.#metadata = metadata;
  }

  read({ start, end }: RowRange): Uint8Array {
    const { file_id: file, path: place } = this.#dataset;
    const lengths = [end - start, ...(this.#metadata.shape ?? []).slice(1)];
    const size = lengths.reduce((bytes, length) => bytes * length, this.#metadata.size);
    requireBlockSize(size);
    return guarded(() => {
      this.release();
      const pointer = hdf5._malloc(size);
      if (pointer === 0) throw new Error(`${size} bytes do not fit in its memory`);
      const count = lengths.map(BigInt);
      const offset = count.map((_, axis) => (axis === 0 ? BigInt(start) : 0n));
      try {
        hdf5.get_dataset_data(
          file,
          place,
          count,
          offset,
          count.map(() => 1n),
          BigInt(pointer),
        );
        if (hasPointers(this.#metadata)) this.#held = { pointer, count };
        return hdf5.HEAPU8.slice(pointer, pointer + size);
      } finally {
        if (!this.#held) hdf5._free(pointer);
      }
    });
  }

  release(): void {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    hdf5.reclaim_vlen_memory_count(this.#dataset.file_id, this.#dataset.path, "", BigInt(held.pointer), held.count);
    hdf5._free(held.pointer);
  }
}

export const innerTypes = (type: Metadata): Metadata[] =>
  [type.vlen_type ?? [], type.array_type ?? [], type.compound_type?.members ?? []].flat();

const hasPointers = (type: Metadata): boolean =>
  type.vlen || type.vlen_type !== undefined || innerTypes(type).some(hasPointers);
