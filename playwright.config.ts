import { defineConfig } from "@playwright/test";
import { findProgram } from "./tests/support/programs";

// Each file starts with `test.skip(isMissing("chromium"))`.
export default defineConfig({
  testDir: "tests/browser",
  testMatch: "*.spec.ts",
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findProgram("chromium"),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
});
