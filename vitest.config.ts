import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{server,components,tests}/**/*.test.ts"],
    // Loading the gateway takes longer than most files' tests, so files share a process.
    isolate: false,
    // Many tests wait, for a child process or a platform's rate limit.
    maxWorkers: availableParallelism() + 1,
    // Optimising code that runs as briefly as a test's costs more than it saves.
    execArgv: ["--wasm-tiering-budget=1000000000", "--interrupt-budget=1000000"],
    restoreMocks: true,
    unstubEnvs: true,
    // Only a bound on a hang: no test measures time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
