// A dynamic import of the library itself would bundle all its codecs.
export { decompressLz4, decompressLz4Raw } from "hyparquet-compressors";
