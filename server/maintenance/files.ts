import fs from "node:fs/promises";
import path from "node:path";
import type { State } from "../config/state";
import { codeOf } from "../core/errors";
import { headerOf } from "../sessions/archive";

export interface SessionFile {
  /** From the state directory. */
  path: string;
  bytes: number;
}

export interface ArchiveFile extends SessionFile {
  sessionId: string;
  archivedAt: number;
}

const ARCHIVE =
  /^(.+)\.jsonl\.(?:reset|deleted)\.(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d(?:\.\d{3})?Z)(?:\.[0-9a-f]{32})?(?:\.zst)?$/;
const CHECKPOINT = /\.checkpoint\.([0-9a-f-]{36})\.jsonl$/i;

const ifMissing =
  <T>(value: T) =>
  (error: unknown): T => {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return value;
    throw error;
  };

/** A folder that does not exist is empty. */
export const namesIn = (dir: string): Promise<string[]> => fs.readdir(dir).catch(ifMissing([]));

export const sizeOf = (file: string): Promise<number> =>
  fs.stat(file).then(({ size }) => size, ifMissing(0));

/** The id of the person whose session an archive holds. */
export const ownerOf = async (file: string): Promise<string | undefined> =>
  (await headerOf(file))?.ownerId;

/** Archives, oldest first, and the legacy checkpoint files that no `sessions.json` mentions. */
export async function listFiles(
  state: State,
): Promise<{ archives: ArchiveFile[]; strays: SessionFile[] }> {
  const archives: ArchiveFile[] = [];
  const strays: SessionFile[] = [];
  for (const agentId of await namesIn(state.agents)) {
    const dir = state.archives(agentId);
    const describe = async (name: string): Promise<SessionFile> => ({
      path: path.relative(state.dir, path.join(dir, name)),
      bytes: await sizeOf(path.join(dir, name)),
    });
    let index: string | undefined;

    for (const name of await namesIn(dir)) {
      const [, sessionId, ...stamp] = ARCHIVE.exec(name) ?? [];
      const archivedAt = Date.parse(stamp.join(":"));
      if (sessionId && archivedAt >= 0)
        archives.push({ ...(await describe(name)), sessionId, archivedAt });

      const [, checkpointId] = CHECKPOINT.exec(name) ?? [];
      if (!checkpointId) continue;
      index ??= await fs.readFile(path.join(dir, "sessions.json"), "utf8").catch(ifMissing(""));
      if (!index.includes(checkpointId)) strays.push(await describe(name));
    }
  }
  return { archives: archives.sort((a, b) => a.archivedAt - b.archivedAt), strays };
}
