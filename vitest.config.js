import path from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/editor/**"],
    // The hashes of the tests' files stay out of the user's own cache.
    env: { XDG_CACHE_HOME: path.join(import.meta.dirname, ".cache/tests") },
    maxWorkers: "100%",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // Built files are loaded as they are, since transforming the HDF5 library takes seconds.
    server: { deps: { external: [/\/dist\/hdf5\//] } },
  },
});
