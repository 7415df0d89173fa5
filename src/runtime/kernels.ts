import fs from "node:fs";
import { assetPath } from "./assets.ts";
import { InputError } from "./errors.ts";
import { MOST_PAGES, PAGE_BYTES } from "./library-memory.ts";
import { countKernelMemory } from "./shared-array.ts";

/** A cache line, so that threads which write to neighbouring regions do not slow each other. */
const ALIGNMENT = 64;

const ARRAY_TYPES = {
  u8: Uint8Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
} as const;

type ElementType = keyof typeof ARRAY_TYPES;

/** An array's place in a kernel's memory. It is plain data, so it can be sent to other threads. */
export interface MemoryRegion<Type extends ElementType = ElementType> {
  type: Type;
  address: number;
  length: number;
}

/** The memories that this thread has made, or has been sent and has used. */
const counted = new WeakSet<WebAssembly.Memory>();

/** Plans a kernel's memory: reserve every array, then allocate once. */
export class MemoryLayout {
  /** The first page holds the compiler's constants, such as the tables of Math.exp. */
  #end = PAGE_BYTES;

  /** At least 64 spare bytes follow each region, so a vector may be read or written across its end. */
  reserve<Type extends ElementType>(type: Type, length: number): MemoryRegion<Type> {
    const address = this.#end;
    this.#end += (Math.ceil((length * ARRAY_TYPES[type].BYTES_PER_ELEMENT) / ALIGNMENT) + 1) * ALIGNMENT;
    return { type, address, length };
  }

  /** Zeroed memory that threads can share. Pages cost nothing until they are touched. `work` begins the refusal. */
  allocate(work: string, events?: number): WebAssembly.Memory {
    const pages = Math.ceil(this.#end / PAGE_BYTES);
    if (pages > MOST_PAGES) {
      const size = events === undefined ? "" : ` on ${events.toLocaleString("en-US")} events`;
      const needed = `${work}${size} needs ${(this.#end / 2 ** 30).toFixed(1)} GB of working memory`;
      throw new InputError(`${needed}, past WebAssembly's limit of 4 GB. Use fewer events or fewer features.`);
    }
    countKernelMemory(this.#end);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    counted.add(memory);
    return memory;
  }
}

/** The array that lies in a region. */
export function view<Type extends ElementType>(
  memory: WebAssembly.Memory,
  { type, address, length }: MemoryRegion<Type>,
): (typeof ARRAY_TYPES)[Type]["prototype"] {
  return new ARRAY_TYPES[type](memory.buffer, address, length);
}

const modules = new Map<string, WebAssembly.Module>();

/** The exports of NAME/kernels/index.ts, working on this memory. Each call gives an instance with its own globals. */
export function loadKernels<Exports>(name: string, memory: WebAssembly.Memory): Exports {
  if (!counted.has(memory)) countKernelMemory(memory.buffer.byteLength);
  counted.add(memory);
  const module = modules.get(name) ?? new WebAssembly.Module(fs.readFileSync(assetPath(`kernels/${name}.wasm`)));
  modules.set(name, module);
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports;
}
