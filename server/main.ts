#!/usr/bin/env node
import v8 from "node:v8";
import { createProgram } from "./cli/program";

// Whatever Tacet creates is its operator's alone.
process.umask(0o077);
// Prisma's WebAssembly plans each kind of query once. Optimising it costs more than it ever saves.
v8.setFlagsFromString("--wasm-tiering-budget=1000000000");
// V8 would let the heap quadruple between collections. Less than tripling makes them too frequent.
v8.setFlagsFromString("--heap-growing-percent=200");

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
// Next.js and plugins can leave timers behind.
process.stdout.write("", () => process.exit());
