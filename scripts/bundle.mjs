import fs from "node:fs";
import { pathToFileURL } from "node:url";

/** Node would read these from hundreds of files, while everyone waits. */
const INLINED =
  /^(@ai-sdk\/(openai|anthropic|google|provider|provider-utils)|@modelcontextprotocol\/sdk|@trpc\/.+|es-toolkit|luxon|zod)$/;

const { dependencies } = JSON.parse(fs.readFileSync("package.json", "utf8"));

/** Every start loads these. Apart, each is also resolved, and scanned for its exports. */
const AT_START = [
  ...["@humanwhocodes/momoa", "@prisma/adapter-better-sqlite3", "@prisma/client", "async-mutex"],
  ...[
    "bytes",
    "commander",
    "content-disposition",
    "cookie",
    "csv-stringify",
    "fastest-levenshtein",
  ],
  ...["intl-messageformat", "json5", "lru-cache", "ms", "negotiator", "p-limit", "pino", "stemmer"],
];

const lighten = {
  name: "lighten",
  setup(build) {
    // Half of Zod is its messages in other languages, and Tacet words its own.
    build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));

    // Prisma's query compiler comes as 4 MB of Base64 in a module, which V8 would parse and keep.
    // The generated client passes it to `Buffer.from`, which takes bytes as well.
    build.onLoad({ filter: /\.wasm-base64\.mjs$/ }, ({ path }) => ({
      contents: `import { readFileSync } from "node:fs";
        import file from "query-compiler.wasm";
        export const wasm = readFileSync(new URL(file, import.meta.url));`,
      pluginData: path,
    }));
    build.onResolve({ filter: /^query-compiler\.wasm$/ }, ({ path, pluginData }) => ({
      path,
      pluginData,
      namespace: "decoded",
    }));
    build.onLoad({ filter: /./, namespace: "decoded" }, async ({ pluginData }) => ({
      contents: Buffer.from((await import(pathToFileURL(pluginData))).wasm, "base64"),
      loader: "file",
    }));
  },
};

/** How esbuild turns the server into dist/main.js, which starts twice as fast as the source. */
export const bundle = {
  entryPoints: {
    main: "server/main.ts",
    parser: "server/files/parser/main.ts",
    sandbox: "server/sandbox/main.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies).filter(
    (name) => !INLINED.test(name) && !AT_START.includes(name),
  ),
  // For the CommonJS among them.
  banner: {
    js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
  },
  // Names stay, since the log says in which function an error arose.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [lighten],
  logLevel: "warning",
};
