import type { BinaryFile } from "../../binary-file.ts";
import { ByteCursor } from "../../cursor.ts";
import { Damage, Unsupported } from "../../damage.ts";
import { xxhash3 } from "../checksums.ts";
import { unpack } from "../compression.ts";

/** Where a page or an envelope is stored. */
export interface Locator {
  start: number;
  storedBytes: number;
}

export interface EnvelopeLink extends Locator {
  bytes: number;
}

export const CHECKSUM_BYTES = 8;

/** The bytes before the little-endian XXH3 checksum that ends them. */
export async function verified(bytes: Buffer, what: string): Promise<Buffer> {
  const body = bytes.subarray(0, -CHECKSUM_BYTES);
  const checksum = Buffer.from(bytes.subarray(-CHECKSUM_BYTES)).reverse().toString("hex");
  if ((await xxhash3(body)) !== checksum) throw new Damage(`the checksum of ${what} is wrong`);
  return body;
}

/** A cursor at the payload of an envelope, past its type and length. */
export async function readEnvelope(source: BinaryFile, link: EnvelopeLink, what: string): Promise<ByteCursor> {
  const bytes = await unpack(source.read(link.start, link.storedBytes), link.bytes);
  const cursor = new ByteCursor(await verified(bytes, what), "little");
  cursor.skip(8);
  return cursor;
}

/** A cursor over one frame, which later versions of the format may lengthen. A list has a negative size. */
export const frame = (cursor: ByteCursor): ByteCursor =>
  new ByteCursor(cursor.take(Math.abs(cursor.int64()) - 8), "little");

/** The items of a list frame, each of which is a frame itself. */
export function frames<Item>(cursor: ByteCursor, read: (item: ByteCursor) => Item): Item[] {
  const list = frame(cursor);
  return list.repeat(list.uint32(), () => read(frame(list)));
}

export const readText = (cursor: ByteCursor): string => cursor.text(cursor.uint32());

export function readLocator(cursor: ByteCursor): Locator {
  const storedBytes = cursor.int32();
  if (storedBytes < 0)
    throw new Unsupported("it has a block of over 2 GB, or one outside the file. Use smaller pages.");
  return { storedBytes, start: cursor.int64() };
}

export function requireNoFeatureFlags(cursor: ByteCursor): void {
  if (cursor.int64() === 0) return;
  throw new Unsupported("it uses a feature from after version 1.0 of the RNTuple format. Write it as a TTree.");
}
