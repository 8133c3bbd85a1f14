import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { State } from "../config/state";
import { codeOf } from "../core/errors";
import { personWorkspace } from "../memory/workspaces";

/** An archive's first line is far shorter. */
const HEADER_BYTES = 16_384;

const namesIn = (dir: string): Promise<string[]> =>
  fs.readdir(dir).catch((error: unknown) => {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  });

async function ownerOf(file: string): Promise<string | undefined> {
  const [line = ""] = (await text(createReadStream(file, { end: HEADER_BYTES }))).split("\n", 1);
  try {
    return (JSON.parse(line) as { ownerId?: string }).ownerId;
  } catch {
    return undefined;
  }
}

/**
 * Removes a person's archives and workspaces, and returns the number of archives. It goes by the
 * folders on disk, since an agent may have left the configuration.
 */
export async function removeFiles(state: State, id: string): Promise<number> {
  let archives = 0;
  for (const agentId of await namesIn(path.join(state.dir, "agents"))) {
    for (const name of await namesIn(state.archives(agentId))) {
      if (!/\.jsonl\.(reset|deleted)\./.test(name)) continue;
      const file = path.join(state.archives(agentId), name);
      if ((await ownerOf(file)) !== id) continue;
      await fs.rm(file, { force: true });
      archives++;
    }
    await fs.rm(personWorkspace(state, agentId, id).root, { recursive: true, force: true });
  }
  return archives;
}
