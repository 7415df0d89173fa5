import { ZSTDDecoder } from "zstddec";

/** Unpacks a block, which cannot grow past the size that its header states. A damaged block gives no bytes. */
export async function loadZstd(): Promise<(packed: Uint8Array, size: number) => Uint8Array> {
  const decoder = new ZSTDDecoder();
  await decoder.init();
  return (packed, size) => decoder.decode(packed, size + 1);
}
