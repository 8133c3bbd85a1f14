import { createProgram } from "./cli/program";

// Whatever Tacet creates is its operator's alone.
process.umask(0o077);

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
// Next.js and plugins can leave timers behind.
process.stdout.write("", () => process.exit());
