import fs from "node:fs/promises";
import path from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type HoldTables, isOnHold } from "../access/holds";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import type { Session } from "../core/session";
import { workspaceBytes as measureWorkspaces } from "../memory/workspaces";
import type { SessionStores, Tables } from "../store/stores";
import { type ArchiveFile, type SessionFile, listFiles, ownerOf, sizeOf } from "./files";

export interface DiskUsage {
  databaseBytes: number;
  logBytes: number;
  archiveBytes: number;
  archiveCount: number;
  /** They count towards the budget, and are never evicted. */
  workspaceBytes: number;
  totalBytes: number;
  maxDiskBytes: number;
  highWaterBytes: number;
}

export interface DiskPlan {
  /** Archives past their retention. */
  expired: ArchiveFile[];
  /** Checkpoint files that nothing refers to. */
  strays: SessionFile[];
  archives: ArchiveFile[];
  /** Each is a transcript that a reset ended, with those that it continued. */
  transcripts: { key: string; sessionIds: string[] }[];
  overBudget: boolean;
  /** All that may go is not enough. */
  staysOver: boolean;
}

/** A message is stored a second time in the search index. */
const STORED_PER_BYTE = 2;

const total = (files: SessionFile[]): number => files.reduce((sum, file) => sum + file.bytes, 0);

interface Dependencies {
  config: GetConfig;
  state: State;
  clock: Clock;
  stores: SessionStores;
  tables: Tables<"scrub" | "maintenance"> & HoldTables;
}

const isKept = async ({ tables }: Dependencies, session: Session): Promise<boolean> =>
  session.archived || isOnHold(tables, session);

/** An archive outlasts its session, and then only its first line says whose it is. */
async function mayGo(deps: Dependencies, file: ArchiveFile): Promise<boolean> {
  const { maintenance, holds } = deps.tables;
  await yieldToOthers();
  const session = await maintenance.sessionOf(file.sessionId);
  if (session) return !(await isKept(deps, session));
  if (holds.people.size === 0) return true;
  return !holds.people.has((await ownerOf(path.join(deps.state.dir, file.path))) ?? "");
}

export async function measure(
  { state, config }: Dependencies,
  archives: ArchiveFile[],
): Promise<DiskUsage> {
  const { maxDiskBytes, highWaterBytes = Math.floor(maxDiskBytes * 0.8) } =
    config().session.maintenance;
  const databaseBytes = await sizeOf(state.database);
  const logBytes = await sizeOf(`${state.database}-wal`);
  const archiveBytes = total(archives);
  const workspaceBytes = await measureWorkspaces(state);
  const totalBytes = databaseBytes + logBytes + archiveBytes + workspaceBytes;
  const archiveCount = archives.length;
  return {
    databaseBytes,
    logBytes,
    archiveBytes,
    archiveCount,
    workspaceBytes,
    totalBytes,
    maxDiskBytes,
    highWaterBytes,
  };
}

/**
 * Chooses everything up front, from sizes as they are now, so that a preview is the real run. The
 * sessions that the same pass removes become archives, and are left for a later pass to weigh.
 */
export async function planDisk(deps: Dependencies, leaving: Set<string>): Promise<DiskPlan> {
  const { maintenance } = deps.tables;
  const { sessions, transcripts, files } = deps.stores.durable;
  const { resetArchiveRetention = Infinity } = deps.config().session.maintenance;
  const { archives, strays } = await listFiles(deps.state);
  const usage = await measure(deps, archives);

  const cutoff = deps.clock.now() - resetArchiveRetention;
  const expired: ArchiveFile[] = [];
  for (const file of archives)
    if (file.archivedAt < cutoff && (await mayGo(deps, file))) expired.push(file);

  const overBudget = usage.totalBytes - total(expired) > usage.maxDiskBytes;
  const plan: DiskPlan = {
    expired,
    strays,
    archives: [],
    transcripts: [],
    overBudget,
    staysOver: false,
  };
  if (!overBudget) return plan;

  let bytes =
    (await maintenance.usedBytes()) + usage.archiveBytes + usage.workspaceBytes - total(expired);
  for (const file of archives) {
    if (bytes <= usage.highWaterBytes) return plan;
    if (file.archivedAt < cutoff || !(await mayGo(deps, file))) continue;
    plan.archives.push(file);
    bytes -= file.bytes;
  }
  for await (const ended of maintenance.superseded()) {
    if (bytes <= usage.highWaterBytes) return plan;
    await yieldToOthers();
    const session = leaving.has(ended.key) ? null : await sessions.load(ended.key);
    if (!session || session.binnedAt || (await isKept(deps, session))) continue;
    const current = await transcripts.lineage(session);
    const lineage = await transcripts.lineage({ ...session, ...ended });
    const sessionIds = lineage.filter((id) => !current.includes(id));
    if (sessionIds.length > 0) plan.transcripts.push({ key: ended.key, sessionIds });
    for (const id of sessionIds) bytes -= STORED_PER_BYTE * (await transcripts.bytes(id));
    bytes -= await files.bytesOnlyIn(sessionIds);
  }
  return { ...plan, staysOver: bytes > usage.highWaterBytes };
}

/** Returns what it removed, which leaves out all that has been archived or held since the plan. */
export async function applyDisk(deps: Dependencies, plan: DiskPlan): Promise<DiskPlan> {
  const { state, stores, tables } = deps;
  const { sessions, transcripts, staging } = stores.durable;
  const remove = (file: SessionFile): Promise<void> =>
    fs.rm(path.join(state.dir, file.path), { force: true });
  const done: DiskPlan = { ...plan, expired: [], archives: [], transcripts: [] };

  for (const file of plan.strays) await remove(file);
  for (const list of ["expired", "archives"] as const) {
    for (const file of plan[list]) {
      if (!(await mayGo(deps, file))) continue;
      await remove(file);
      done[list].push(file);
    }
  }
  if (!plan.overBudget) return done;
  for (const ended of plan.transcripts) {
    await yieldToOthers();
    const session = await sessions.load(ended.key);
    if (!session || (await isKept(deps, session))) continue;
    const own = (await transcripts.list(ended.key)).map(({ sessionId }) => sessionId);
    // The key may name another session by now.
    if (!ended.sessionIds.some((id) => own.includes(id))) continue;
    await staging.purge(ended.sessionIds);
    done.transcripts.push(ended);
  }
  await tables.maintenance.releaseFreePages();
  await tables.scrub();
  return done;
}
