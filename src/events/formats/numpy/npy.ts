import { InputError } from "../../../runtime/errors.ts";
import type { StoredArray } from "../arrays/table.ts";
import { arrayTable, asTable } from "../arrays/table.ts";
import { elementCount, unsupportedType } from "../arrays/value-types.ts";
import { requireBlockSize, withBinaryFile } from "../binary-file.ts";
import { Damage, reading } from "../damage.ts";
import type { EventFormat } from "../format.ts";
import type { RowRange } from "../ranged-file.ts";
import { rangedFile } from "../ranged-file.ts";
import { type NpyHeader, PICKLE_REMEDY, readNpyHeader } from "./header.ts";

/** The bytes of a .npy file, by itself or in an archive. */
export interface NpyBytes {
  size: number;
  /** Whether it is compressed, so that going back means starting again. */
  forwardOnly: boolean;
  /** The bytes, in memory of their own. */
  read(start: number, length: number): Promise<Buffer>;
  /** Checks the checksum, where reading does not. */
  verify?(): void;
}

/** Where the nth place of a row, counted in C order, comes in Fortran order. */
function fortranPlace(place: number, lengths: number[]): number {
  let result = 0;
  let rest = place;
  for (const length of lengths.toReversed()) {
    result = result * length + (rest % length);
    rest = Math.floor(rest / length);
  }
  return result;
}

/** In Fortran order each place of a row has its own run of values. This weaves some rows of them together. */
async function weaveRows(
  bytes: NpyBytes,
  { dataStart, shape, type }: NpyHeader,
  { start, end }: RowRange,
): Promise<Uint8Array> {
  const [rows, ...inner] = shape;
  const { width } = type;
  const places = elementCount(inner);
  requireBlockSize((end - start) * places * width);
  const woven = new Uint8Array((end - start) * places * width);
  for (let place = 0; place < places; place++) {
    const run = await bytes.read(
      dataStart + (fortranPlace(place, inner) * rows + start) * width,
      (end - start) * width,
    );
    for (let from = 0, to = place * width; from < run.length; from += width, to += places * width) {
      for (let byte = 0; byte < width; byte++) woven[to + byte] = run[from + byte];
    }
  }
  return woven;
}

/** Unpacks the whole array when any of it is first needed. */
function inMemory(bytes: NpyBytes): NpyBytes {
  let whole: Promise<Buffer> | undefined;
  const read = async (start: number, length: number): Promise<Buffer> => {
    whole ??= bytes.read(0, bytes.size);
    return (await whole).subarray(start, start + length);
  };
  return { size: bytes.size, forwardOnly: false, read };
}

export async function openArray(path: string, bytes: NpyBytes): Promise<StoredArray> {
  const header = await readNpyHeader(bytes.read);
  const { dataStart, shape, pickled } = header;
  const type = pickled ? unsupportedType(0, "Python objects", PICKLE_REMEDY) : header.type;
  const [needed, held] = [elementCount(shape) * type.width, bytes.size - dataStart];
  if (!pickled && needed !== held) {
    const hint = held > needed ? ", as when several arrays are saved to one open file" : "";
    throw new Damage(`its shape (${shape.join(", ")}) takes ${needed} bytes, but ${held} follow${hint}`);
  }
  const rowBytes = elementCount(shape.slice(1)) * type.width;
  const byPlace = header.fortranOrder && rowBytes > type.width && (bytes.forwardOnly ? inMemory(bytes) : bytes);
  const read = (range: RowRange): Promise<Uint8Array> => {
    // Every pass over a file reads its first row once.
    if (range.start === 0) bytes.verify?.();
    if (byPlace) return weaveRows(byPlace, header, range);
    return bytes.read(dataStart + range.start * rowBytes, (range.end - range.start) * rowBytes);
  };
  return { path, shape, type, forwardOnly: bytes.forwardOnly, read };
}

/** One array, as `numpy.save` writes it. */
const npy: EventFormat = {
  open: (path) =>
    withBinaryFile(path, async (source) => {
      const read = async (start: number, length: number): Promise<Buffer> => source.read(start, length);
      const array = await reading(path, "its header", () =>
        openArray(path, { size: source.size, forwardOnly: false, read }),
      );
      const [only, ...others] = array.type.columns;
      if (only?.info.unsupported && others.length === 0) throw new InputError(`${path}: ${only.info.unsupported}.`);
      if (array.shape.length === 0) throw new InputError(`${path} holds a single value. Save one row for each event.`);
      return rangedFile(source, arrayTable([asTable(array, "")], array.shape[0]));
    }),
};

export default npy;
