import { setImmediate as yieldToOthers } from "node:timers/promises";
import { DateTime } from "luxon";
import { GatewayError } from "../core/errors";
import { type Passage, PassageSearch } from "../search/passages";
import type { Workspace } from "./workspace";

export const INSTRUCTIONS_FILE = "AGENTS.md";
export const MEMORY_FILE = "MEMORY.md";

export const dailyFile = (now: number): string =>
  `memory/${DateTime.fromMillis(now).toISODate()}.md`;

export const isMemoryFile = (name: string): boolean => /^(MEMORY|memory\/[^/\\]+)\.md$/.test(name);

/** A file that cannot be read, such as a binary one or a link that leads out, counts as missing. */
export function ifReadable<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof GatewayError) return null;
    throw error;
  }
}

/** The curated file, whether or not it exists yet, and then the notes, newest first. */
export function memoryFiles(workspace: Workspace): string[] {
  const notes = (ifReadable(() => workspace.list("memory")) ?? [])
    .filter((entry) => !entry.isFolder)
    .map((entry) => `memory/${entry.name}`);
  return [MEMORY_FILE, ...notes.filter(isMemoryFile).reverse()];
}

/** Workspaces are named by the prefix that their files get in the results. */
export async function searchMemory(
  workspaces: Record<string, Workspace>,
  query: string,
  limit: number,
): Promise<Passage[]> {
  const search = new PassageSearch(query, limit);
  for (const [prefix, workspace] of Object.entries(workspaces)) {
    for (const name of memoryFiles(workspace)) {
      await search.add(prefix + name, ifReadable(() => workspace.read(name)) ?? "");
      await yieldToOthers();
    }
  }
  return search.best();
}
