import path from "node:path";
import { ESLint } from "eslint";
import ts from "typescript-eslint";
import { expect, test } from "vitest";

const cwd = path.dirname(import.meta.dirname);
// These files do not exist, so the project's rules that need their types are switched off.
const eslint = new ESLint({ cwd, overrideConfig: ts.configs.disableTypeChecked });

test.each([
  ["server/runs/a.ts", 'import "../store/stores";', undefined],
  ["server/runs/a.ts", 'import "../runtimes/loop";', undefined],
  ["server/runtimes/a.ts", 'import "../runs/lanes";', "upward"],
  ["server/runtimes/a.test.ts", 'import "../runs/lanes";', undefined],
  ["server/core/a.ts", 'export * from "@/server/config/load";', "upward"],
  ["server/store/a.ts", 'await import("../gateway");', "upward"],
  ["server/store/a.ts", 'export type A = import("../gateway").Gateway;', "upward"],
  ["server/main.ts", 'import "../components/button";', "upward"],
  ["server/misc/a.ts", "export {};", "unplaced"],
  ["server/store/a.ts", 'import "better-sqlite3";', undefined],
  ["server/people/a.ts", 'import "@prisma/client";', "database"],
  ["server/people/a.ts", 'import "../store/generated/client";', "database"],
  ["app/page.tsx", 'import type { A } from "@/server/trpc/router";', undefined],
  ["app/page.tsx", 'import { type A } from "@/server/trpc/router";', "value"],
  ["components/a.tsx", 'import { a } from "../server/core/text";', "value"],
])("%s: %s", async (filePath, code, breach) => {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  const found = messages.filter(({ ruleId, fatal }) => fatal || ruleId === "tacet/layout");
  expect(found.map(({ messageId }) => messageId)).toEqual(breach ? [breach] : []);
});
