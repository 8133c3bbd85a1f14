import fs from "node:fs/promises";
import path from "node:path";
import type { State } from "../config/state";
import { namesIn, ownerOf } from "../maintenance/files";
import { personWorkspace } from "../memory/workspaces";

/**
 * Removes a person's archives and workspaces, and returns the number of archives. It goes by the
 * folders on disk, since an agent may have left the configuration.
 */
export async function removeFiles(state: State, id: string): Promise<number> {
  let archives = 0;
  for (const agentId of await namesIn(state.agents)) {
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
