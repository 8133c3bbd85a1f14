import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import type { Client } from "./client";

const SERVERS = path.join(import.meta.dirname, "../../node_modules/@modelcontextprotocol");

/** One of the protocol's reference servers, as an entry of `mcp.servers`. */
export const referenceServer = (name: "filesystem" | "everything", ...args: string[]) => ({
  command: process.execPath,
  args: [path.join(SERVERS, `server-${name}/dist/index.js`), ...args],
});

/** A script for the model: it makes the calls that a message lists as JSON, then says their results. */
export function obey({ messages, lastUserText }) {
  const last = messages.at(-1);
  if (last.role === "tool") return `Result: ${last.text}`;
  const [, calls] = /Call (\[.*\])$/s.exec(lastUserText) ?? [];
  if (!calls) return "Noted.";
  return { toolCalls: JSON.parse(calls).map(([name, input]) => ({ name, arguments: input })) };
}

export const calling = (...calls: [string, object][]) => `Call ${JSON.stringify(calls)}`;

/** The first call that waits for this person, once there is one. */
export const nextApproval = (client: Pick<Client, "api">, key?: string) =>
  vi.waitUntil(async () => (await client.api.approvals.list.query({ key }))[0], {
    timeout: 25_000,
    interval: 20,
  });

export const linesOf = (file: string): string[] =>
  fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
