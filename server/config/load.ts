import fs from "node:fs";
import JSON5 from "json5";
import { z } from "zod";
import { GatewayError } from "../core/errors";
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
  const { data, error } = configSchema.safeParse(expand(value, env, [], problems));
  if (data && problems.length === 0) return data;

  for (const issue of error?.issues ?? []) {
    const cause = issue.code === "invalid_key" ? issue.issues[0] : undefined;
    problems.push({ path: issue.path, message: (cause ?? issue).message });
  }
  for (const { from, to } of renamesIn(value)) {
    const message = `${from.join(".")} is now ${to.join(".")}. To move it, run: tacet doctor --fix`;
    problems.push({ path: from.slice(0, -1), message });
  }
  const lines = problems.map((p) => `  ${z.core.toDotPath(p.path) || "top level"}: ${p.message}`);
  throw new GatewayError("bad_request", `${source} is not valid:\n${lines.join("\n")}`);
}

export const readConfigText = (file: string): string =>
  fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";

export function parseConfigText(text: string, file: string): unknown {
  try {
    return JSON5.parse(text.trim() ? text : "{}");
  } catch (cause) {
    const reason = (cause as SyntaxError).message.replace("JSON5: ", "");
    throw new GatewayError("bad_request", `${file} is not valid JSON5: ${reason}`, { cause });
  }
}

/** The file as it is written, unchecked. A missing or empty file means defaults. */
export const readConfigFile = (file: string): unknown =>
  parseConfigText(readConfigText(file), file);

export const loadConfig = (file: string, env: Environment): Config =>
  parseConfig(readConfigFile(file), env, file);
