/** Compiles the AssemblyScript kernels to dist/kernels/NAME.wasm. */
export async function buildKernels() {}
