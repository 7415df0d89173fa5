// Imported on demand through this module, so that the bundle holds only the two hashes that ROOT uses.
export { xxhash3, xxhash64 } from "hash-wasm";
