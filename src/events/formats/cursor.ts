import { Damage } from "./damage.ts";

export type ByteOrder = "big" | "little";

/** Reads binary fields one after another, and never past the end of its bytes. */
export class ByteCursor {
  readonly bytes: Buffer;
  at = 0;
  readonly #view: DataView;
  readonly #little: boolean;

  constructor(bytes: Buffer, order: ByteOrder) {
    this.bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#little = order === "little";
  }

  get left(): number {
    return this.bytes.length - this.at;
  }

  /** Passes some bytes, and gives the place where they start. */
  skip(length: number): number {
    if (!(this.at >= 0 && length >= 0 && length <= this.left)) throw new Damage("a record runs past its end");
    this.at += length;
    return this.at - length;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  text(length: number): string {
    return this.bytes.toString("utf8", this.skip(length), this.at);
  }

  /** Reads `count` items, none of which is empty, so that a damaged count fails before it costs time or memory. */
  repeat<Item>(count: number, read: () => Item): Item[] {
    if (!(count >= 0 && count <= this.left)) throw new Damage(`a record is too short for its ${count} items`);
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  uint8(): number {
    return this.bytes[this.skip(1)];
  }

  uint16(): number {
    return this.#view.getUint16(this.skip(2), this.#little);
  }

  int32(): number {
    return this.#view.getInt32(this.skip(4), this.#little);
  }

  uint32(): number {
    return this.int32() >>> 0;
  }

  /** Exact for every size, count and place that a file can really have. */
  int64(): number {
    const first = this.int32();
    const second = this.int32();
    return this.#little ? second * 2 ** 32 + (first >>> 0) : first * 2 ** 32 + (second >>> 0);
  }

  float64(): number {
    return this.#view.getFloat64(this.skip(8), this.#little);
  }
}
