import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{server,components,tests}/**/*.test.ts"],
    // Only a bound on a hang: no test measures time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
