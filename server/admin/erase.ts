import { createReadStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import type { Controls } from "../runs/controls";
import type { ConfigFile } from "../config/file";
import type { Actor } from "../core/actor";
import { codeOf } from "../core/errors";
import { personWorkspace } from "../memory/workspaces";
import type { Audit } from "../people/audit";
import type { People } from "../people/people";
import type { Base } from "../store/base";

/** An archive's first line is far shorter. */
const HEADER_BYTES = 16_384;

interface Services extends Base {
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

async function removeSessions({ stores, controls }: Services, id: string): Promise<number> {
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
async function removeFiles({ state }: Services, id: string): Promise<number> {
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
  services: Services,
  actor: Actor,
  name: string,
): Promise<{ username: string; sessions: number; archives: number }> {
  const { config, configFile, people, stores, audit } = services;
  const { id, username } = await people.update(actor, name, { disabled: true });
  const sessions = await removeSessions(services, id);
  const archives = await removeFiles(services, id);
  // Whoever takes the username next would otherwise own these identities' messages.
  if (Object.hasOwn(config().session.identityLinks, username)) {
    configFile.edit([{ path: ["session", "identityLinks", username] }]);
  }
  await stores.durable.people.remove(id);
  await audit.record(actor, "user.erase", username);
  await stores.durable.scrub();
  return { username, sessions, archives };
}
