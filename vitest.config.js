import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/editor/**"],
    maxWorkers: "100%",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Built files are loaded as they are, since transforming the HDF5 library takes seconds.
    server: { deps: { external: [/\/dist\/hdf5\//] } },
  },
});
