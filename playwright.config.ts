import { defineConfig } from "@playwright/test";
import { findProgram } from "./tests/support/programs";

// Each file starts with `test.skip(isMissing("chromium"))`.
export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.ts",
  workers: "100%",
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    screenshot: "only-on-failure",
    // With no GPU, each frame of a spinner is drawn by the processor.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      // The same engine without the browser's own windows, which each test would pay to draw.
      executablePath: findProgram("chromium-headless-shell") ?? findProgram("chromium"),
      args: [
        "--disable-gpu",
        "--disable-software-rasterizer",
        // Fewer processes, and no optimising of code that runs for seconds.
        "--in-process-gpu",
        "--enable-features=NetworkServiceInProcess2",
        "--js-flags=--max-opt=1 --single-threaded-gc",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
