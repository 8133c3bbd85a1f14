// The layout of docs/architecture.md, as an ESLint rule.
import path from "node:path";

/** The parts of server/, top floor first. Each may import only those that come after it. */
const ORDER = [
  ["main", "cli"],
  ["trpc", "http"],
  ["gateway"],
  ["admin", "review", "privacy", "import", "automation", "channels", "maintenance"],
  ["commands", "live", "runs"],
  ["runtimes", "tools", "context"],
  ["agents", "memory", "search", "sessions", "sandbox", "files", "people", "models", "plugins"],
  ["access"],
  ["store"],
  ["config", "core"],
].flat();

const ROOT = path.dirname(import.meta.dirname);
const DATABASE = /^(@prisma\/|prisma$|better-sqlite3($|\/))/;

function locate(file) {
  const [top, part = "", below] = path.relative(ROOT, file).split(path.sep);
  return { top, part: part.replace(/\.[jt]s$/, ""), below };
}

function resolve(file, source) {
  if (source.startsWith("@/")) return locate(path.join(ROOT, source.slice(2)));
  return source.startsWith(".") ? locate(path.resolve(path.dirname(file), source)) : undefined;
}

function breach(file, source, typesOnly) {
  const from = locate(file);
  const to = resolve(file, source);
  const isDatabase = to ? to.part === "store" && to.below === "generated" : DATABASE.test(source);
  if (isDatabase && !(from.top === "server" && from.part === "store")) return "database";
  if (!to) return undefined;
  if (from.top !== "server") return to.top === "server" && !typesOnly ? "value" : undefined;
  const isAbove = ORDER.indexOf(to.part) < ORDER.indexOf(from.part);
  return to.top !== "server" || isAbove ? "upward" : undefined;
}

export const layout = {
  meta: {
    messages: {
      database: "Only server/store/ may use Prisma or SQLite.",
      value: "Pages take only types from server/. Use `import type`, and get data through tRPC.",
      upward: "Imports in server/ run only downwards, or rightwards within a floor.",
      unplaced: "This part of server/ has no floor. Give it one in scripts/eslint-layout.mjs.",
    },
  },
  create(context) {
    function check(node) {
      if (typeof node.source?.value !== "string") return;
      const typesOnly =
        node.type === "TSImportType" || (node.importKind ?? node.exportKind) === "type";
      const messageId = breach(context.filename, node.source.value, typesOnly);
      if (messageId) context.report({ node: node.source, messageId });
    }
    return {
      "ImportDeclaration, ImportExpression, TSImportType": check,
      "ExportNamedDeclaration, ExportAllDeclaration": check,
      Program(node) {
        const { top, part } = locate(context.filename);
        if (top === "server" && !ORDER.includes(part))
          context.report({ node, messageId: "unplaced" });
      },
    };
  },
};
