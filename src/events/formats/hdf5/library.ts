import path from "node:path";
import type { Filter, Metadata, Module } from "h5wasm";
import { assetPath, loadBuilt } from "../../../runtime/assets.ts";
import { messageOf } from "../../../runtime/errors.ts";
import { requireBlockSize } from "../binary-file.ts";
import { Damage } from "../damage.ts";
import type { RowRange } from "../ranged-file.ts";

/** The HDF5 C library, as h5wasm compiles it. */
export type Library = typeof Module;

let shared: Promise<Library> | undefined;

/** h5wasm's own entry point makes one instance for good, so its factory is called directly. */
async function startLibrary(): Promise<Library> {
  const { default: create } = loadBuilt("./hdf5-library.js");
  // By default the library prints an error and carries on with whatever is in memory.
  const library: Library = await create({ noInitialRun: true, printErr() {} });
  library.activate_throwing_error_handler();
  library.insert_plugin_search_path(assetPath("hdf5/filters"), 0);
  return library;
}

export const innerTypes = (type: Metadata): Metadata[] =>
  [type.vlen_type ?? [], type.array_type ?? [], type.compound_type?.members ?? []].flat();

const hasPointers = (type: Metadata): boolean =>
  type.vlen || type.vlen_type !== undefined || innerTypes(type).some(hasPointers);

/** An open file. A place in it is a path with no slash in front, or "/" for the top group. */
export class Hdf5File {
  readonly library: Library;
  readonly #id: bigint;
  #failure?: Damage;
  /** By dataset, frees what its last rows point to. */
  readonly #releases = new Map<string, () => void>();

  static async open(file: string): Promise<Hdf5File> {
    shared ??= startLibrary();
    return new Hdf5File(await shared, file);
  }

  private constructor(library: Library, file: string) {
    this.library = library;
    this.#id = this.#call(() => library.open(path.resolve(file), library.H5F_ACC_RDONLY, false, -1, -1));
  }

  /** An error is a stack of messages that ends with the cause. */
  #call<Result>(call: () => Result): Result {
    if (this.#failure) throw this.#failure;
    try {
      return call();
    } catch (error) {
      // The throw skips the library's clean-up, and it would go on serving this file from its cache once mended.
      shared = undefined;
      const cause = [...messageOf(error).matchAll(/in \w+\(\): (.*)/g)].at(-1)?.[1];
      this.#failure = new Damage(`HDF5 reports "${cause ?? messageOf(error)}"`);
      throw this.#failure;
    }
  }

  namesIn(group: string): string[] {
    return this.#call(() => this.library.get_names(this.#id, group, false));
  }

  /** A link that is broken is neither. Nor is one to another file, whose changes stored results would not notice. */
  kindOf(place: string): "group" | "dataset" | undefined {
    if (this.#call(() => this.library.get_external_link(this.#id, place)).filename) return undefined;
    const type = this.#call(() => this.library.get_type(this.#id, place));
    if (type === this.library.H5G_GROUP) return "group";
    return type === this.library.H5G_DATASET ? "dataset" : undefined;
  }

  describe(dataset: string): { metadata: Metadata; filters: Filter[] } {
    return this.#call(() => ({
      metadata: this.library.get_dataset_metadata(this.#id, dataset),
      filters: this.library.get_dataset_filters(this.#id, dataset),
    }));
  }

  /** An attribute that is a string of fixed length, as PyTables writes them. One of another type is empty. */
  attribute(place: string, name: string): string | undefined {
    const { library } = this;
    if (!this.#call(() => library.get_attribute_names(this.#id, place)).includes(name)) return undefined;
    const {
      cset,
      vlen,
      size,
      total_size: count,
    } = this.#call(() => library.get_attribute_metadata(this.#id, place, name));
    if (cset === undefined || vlen || count !== 1) return "";
    const bytes = this.#fetch(size, (pointer) => library.get_attribute_data(this.#id, place, name, pointer));
    return Buffer.from(bytes)
      .toString(cset === 0 ? "latin1" : "utf8")
      .replace(/\0.*/s, "");
  }

  /** Values of varying length point into the library's memory, and are valid until the dataset is read again. */
  readRows(dataset: string, metadata: Metadata, { start, end }: RowRange): Uint8Array {
    const { library } = this;
    this.#releases.get(dataset)?.();
    const lengths = [end - start, ...(metadata.shape ?? []).slice(1)];
    const size = lengths.reduce((bytes, length) => bytes * length, metadata.size);
    const count = lengths.map(BigInt);
    const offset = count.map((_, axis) => (axis === 0 ? BigInt(start) : 0n));
    const steps = count.map(() => 1n);
    const bytes = this.#fetch(size, (pointer) =>
      library.get_dataset_data(this.#id, dataset, count, offset, steps, pointer),
    );
    if (hasPointers(metadata)) {
      this.#releases.set(dataset, () => {
        this.#releases.delete(dataset);
        this.#fetch(size, (pointer) => {
          library.HEAPU8.set(bytes, Number(pointer));
          library.reclaim_vlen_memory_count(this.#id, dataset, "", pointer, count);
        });
      });
    }
    return bytes;
  }

  /** Lends the library `size` bytes of its memory, and gives a copy of what it leaves there. */
  #fetch(size: number, fill: (pointer: bigint) => void): Uint8Array {
    const { library } = this;
    requireBlockSize(size);
    return this.#call(() => {
      const pointer = library._malloc(size);
      if (pointer === 0) throw new Error(`${size} bytes do not fit in its memory`);
      fill(BigInt(pointer));
      const bytes = library.HEAPU8.slice(pointer, pointer + size);
      library._free(pointer);
      return bytes;
    });
  }

  close(): void {
    if (this.#failure) return;
    for (const release of [...this.#releases.values()]) release();
    this.#call(() => this.library.close_file(this.#id));
  }
}
