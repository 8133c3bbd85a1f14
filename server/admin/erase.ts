import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { ConfigFile } from "../config/file";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import { codeOf } from "../core/errors";
import { personWorkspace } from "../memory/workspaces";
import type { Audit } from "../people/audit";
import type { People } from "../people/people";
import type { Controls } from "../runs/controls";
import type { SessionStores, Tables } from "../store/stores";

/** An archive's first line is far shorter. */
const HEADER_BYTES = 16_384;

interface Dependencies {
  config: GetConfig;
  state: State;
  stores: SessionStores;
  tables: Tables<"people" | "scrub">;
  configFile: ConfigFile;
  people: People;
  controls: Controls;
  audit: Audit;
}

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

async function removeSessions({ stores, controls }: Dependencies, id: string): Promise<number> {
  let removed = 0;
  for (const { sessions } of [stores.memory, stores.durable]) {
    // One at a time, since a session can take its sub-agents with it, or start one while it stops.
    for (let session; (session = await sessions.anyOwnedBy(id)); removed++) {
      await controls.remove(session, { archive: false });
    }
  }
  return removed;
}

/** It goes by the folders on disk, since an agent may have left the configuration. */
async function removeFiles({ state }: Dependencies, id: string): Promise<number> {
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

/** The account is disabled first and removed last, so an erasure that fails can be run again. */
export async function erasePerson(
  deps: Dependencies,
  actor: Actor,
  name: string,
): Promise<{ username: string; sessions: number; archives: number }> {
  const { config, configFile, people, tables, audit } = deps;
  const { id, username } = await people.update(actor, name, { disabled: true });
  const sessions = await removeSessions(deps, id);
  const archives = await removeFiles(deps, id);
  // Whoever takes the username next would otherwise own these identities' messages.
  if (Object.hasOwn(config().session.identityLinks, username)) {
    configFile.edit([{ path: ["session", "identityLinks", username] }]);
  }
  await tables.people.remove(id);
  await audit.record(actor, "user.erase", username);
  await tables.scrub();
  return { username, sessions, archives };
}
