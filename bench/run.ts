// Runs the named benchmarks, or all of them, each in a process of its own.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

// A file named `NAME-part.ts` belongs to the benchmark NAME.
const known = fs
  .readdirSync(import.meta.dirname)
  .flatMap((file) => /^([a-z]+)\.ts$/.exec(file)?.[1] ?? [])
  .filter((name) => !["run", "measure"].includes(name));
const asked = process.argv.slice(2);

const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are ${known.join(", ")}.`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : known) {
  console.log(`\n# ${name}`);
  const args = ["--import", "tsx", "--expose-gc", path.join(import.meta.dirname, `${name}.ts`)];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
