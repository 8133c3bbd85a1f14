import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import unset from "es-toolkit/compat/unset";
import JSON5 from "json5";
import { z } from "zod";
import { GatewayError } from "../core/errors";
import { verbatim } from "../core/phrase";
import { renamesIn } from "./renamed";
import { type Config, configSchema } from "./schema";

export type Environment = Record<string, string | undefined>;

type Path = PropertyKey[];
export type Problem = { path: Path; message: string };

export function expand(value: unknown, env: Environment, path: Path, problems: Problem[]): unknown {
  if (typeof value === "string") {
    return value.replace(/\$\{(\w+)\}/g, (placeholder, name: string) => {
      if (env[name] === undefined) {
        problems.push({ path, message: `the environment variable ${name} is not set` });
      }
      return env[name] ?? placeholder;
    });
  }
  if (Array.isArray(value))
    return value.map((item, i) => expand(item, env, [...path, i], problems));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, expand(item, env, [...path, key], problems)]),
  );
}

/** Throws one error that lists every problem by its path. */
export function parseConfig(
  value: unknown,
  env: Environment,
  source = "The configuration",
): Config {
  const problems: Problem[] = [];
  const expanded = expand(value, env, [], problems);
  for (const { from, to } of renamesIn(value)) {
    const message = `is now ${to.join(".")}. To move it, run: tacet doctor --fix`;
    problems.push({ path: from, message });
    // The schema would report it again, and suggest an unrelated key.
    unset(expanded, from);
  }
  // Compiling the schema takes longer than the few checks that it would speed up.
  const { data, error } = configSchema.safeParse(expanded, { jitless: true });
  if (data && problems.length === 0) return data;

  for (const issue of error?.issues ?? []) {
    const cause = issue.code === "invalid_key" ? issue.issues[0] : undefined;
    problems.push({ path: issue.path, message: (cause ?? issue).message });
  }
  const lines = problems.map((p) => `  ${z.core.toDotPath(p.path) || "top level"}: ${p.message}`);
  throw new GatewayError("bad_request", verbatim(`${source} is not valid:\n${lines.join("\n")}`));
}

/** A missing file is empty. A byte-order mark stays, so that an edit writes it back. */
export function readConfigText(file: string): string {
  if (!fs.existsSync(file)) return "";
  if (fs.statSync(file).isDirectory()) {
    throw new GatewayError(
      "bad_request",
      verbatim(`${file} is a folder. The configuration is one file.`),
    );
  }
  const bytes = fs.readFileSync(file);
  if (isUtf8(bytes)) return bytes.toString();
  throw new GatewayError("bad_request", verbatim(`${file} is not UTF-8 text. Save it as UTF-8.`));
}

export function parseConfigText(text: string, file: string): unknown {
  try {
    return JSON5.parse(text.trim() ? text : "{}");
  } catch (cause) {
    const reason = (cause as SyntaxError).message.replace("JSON5: ", "");
    throw new GatewayError("bad_request", verbatim(`${file} is not valid JSON5: ${reason}`), {
      cause,
    });
  }
}

export const loadConfig = (file: string, env: Environment): Config =>
  parseConfig(parseConfigText(readConfigText(file), file), env, file);
