// Without guard regions, V8 still reserves as much address space as a WebAssembly memory may ever grow to. Libraries
// state 2 or 4 GB, so a few of them on a few threads would take all that `ulimit -v` allows. None has an option for it.

export const PAGE_BYTES = 65_536;
export const MOST_PAGES = 65_536;

/** From the WebAssembly specification's binary format: the magic and version, a section's id, and a flag of limits. */
const [HEADER_BYTES, MEMORY_SECTION, HAS_MAXIMUM] = [8, 5, 1];

/** LEB128 may be padded, so three bytes serve for any number of pages. */
const threeBytes = (pages: number): number[] => [(pages & 127) | 128, ((pages >> 7) & 127) | 128, pages >> 14];

/** A module like the given one, whose own memory, if it has one, grows to `mostPages` at most. */
export function withMemoryCapped(source: BufferSource, mostPages: number): BufferSource {
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  let at = HEADER_BYTES;
  const readNumber = (): number => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      number += (bytes[at] & 127) * scale;
      if (!(bytes[at++] & 128)) return number;
    }
  };
  while (at < bytes.length) {
    const start = at;
    const [id, size] = [readNumber(), readNumber()];
    const end = at + size;
    if (id === MEMORY_SECTION && readNumber() === 1) {
      const [flags, initial] = [readNumber(), readNumber()];
      const maximum = Math.max(initial, Math.min(flags & HAS_MAXIMUM ? readNumber() : MOST_PAGES, mostPages));
      const contents = [1, flags | HAS_MAXIMUM, ...threeBytes(initial), ...threeBytes(maximum)];
      const section = Uint8Array.of(MEMORY_SECTION, contents.length, ...contents);
      return Buffer.concat([bytes.subarray(0, start), section, bytes.subarray(end)]);
    }
    at = end;
  }
  return source;
}

/** Caps the memories that this thread compiles or makes from now on. Those of our kernels never grow, and stay whole. */
export function capLibraryMemories(bytes: number): void {
  const mostPages = Math.floor(bytes / PAGE_BYTES);
  if (mostPages >= MOST_PAGES) return;
  const { compile, instantiate, Memory, Module } = WebAssembly;
  const capped = (source: BufferSource): BufferSource => withMemoryCapped(source, mostPages);
  Object.assign(WebAssembly, {
    compile: (source: BufferSource) => compile(capped(source)),
    instantiate: (source: BufferSource | WebAssembly.Module, imports?: WebAssembly.Imports) =>
      instantiate(source instanceof Module ? source : capped(source as BufferSource), imports),
    Memory: new Proxy(Memory, {
      construct: (_, [{ maximum = MOST_PAGES, ...rest }]) =>
        new Memory({ ...rest, maximum: Math.max(rest.initial, Math.min(maximum, mostPages)) }),
    }),
    Module: new Proxy(Module, { construct: (_, [source]) => new Module(capped(source)) }),
  });
}
