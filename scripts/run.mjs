// What the scripts of package.json run. It needs no package, since it is what installs them.
import path from "node:path";
import { dev } from "./dev.mjs";
import { lint } from "./lint.mjs";
import { isOwnInstall, writeSchema, writeTypes } from "./package.mjs";
import { Failed, allSucceed, cleanEnvironment, node } from "./process.mjs";
import { buildPages, buildServer, install } from "./setup.mjs";

async function build([part] = []) {
  await buildServer();
  if (part !== "server") await buildPages();
}

/** Runs in this process, so that signals and the exit code are the program's own. */
async function tacet(args) {
  await build(args[0] === "start" ? [] : ["server"]);
  process.argv = [process.execPath, path.resolve("dist/main.js"), ...args];
  // npm moved to the checkout, but a path among the arguments starts from where it was typed.
  process.chdir(process.env.INIT_CWD);
  await import("../dist/main.js");
}

const isolated = (args, options) => node(args, { ...options, env: cleanEnvironment() });

const commands = {
  build,
  dev,
  lint,
  tacet,
  start: (args) => tacet(["start", ...args]),
  format: () =>
    node(["node_modules/prettier/bin/prettier.cjs", "--write", "--list-different", "."]),
  migration: (args) => node(["scripts/migration.mjs", ...args]),
  translations: (args) => node(["scripts/translations.mjs", ...args]),
  "config-reference": () => node(["--import", "tsx", "scripts/config-reference.ts"]),

  "check-package": (args) => node(["scripts/check-package.mjs", ...args]),

  /** npm runs this before it packs, and when it installs from git. */
  async prepare() {
    await build();
    writeSchema();
    await writeTypes();
  },

  /** Arguments go to Vitest, and leave the browser tests out. */
  async test(args) {
    await build();
    const vitest = isolated(["node_modules/vitest/vitest.mjs", "run", ...args]);
    if (args.length > 0) return vitest;
    // Both at once, since either alone leaves cores idle while its tests wait.
    const playwright = ["node_modules/@playwright/test/cli.js", "test"];
    await allSucceed([vitest, isolated(playwright, { printAfter: vitest })]);
  },

  async bench(args) {
    await build();
    await isolated(["--import", "tsx", "bench/run.ts", ...args]);
  },

  async "trace-incognito"() {
    await build(["server"]);
    await isolated(["--import", "tsx", "scripts/trace-incognito.ts"]);
  },
};

const [name, ...args] = process.argv.slice(2);
if (name === "prepare" && isOwnInstall()) process.exit();
try {
  if (!process.env.npm_execpath) throw new Failed(`Run this as: npm run ${name}`);
  await install();
  await commands[name](args);
} catch (error) {
  if (!(error instanceof Failed)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
