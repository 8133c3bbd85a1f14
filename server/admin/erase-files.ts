import fs from "node:fs/promises";
import path from "node:path";
import type { State } from "../config/state";
import { codeOf } from "../core/errors";
import { ownerOf } from "../maintenance/files";
import { personWorkspace } from "../memory/workspaces";

const namesIn = (dir: string): Promise<string[]> =>
  fs.readdir(dir).catch((error: unknown) => {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  });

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
