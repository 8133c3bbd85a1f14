import path from "node:path";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import { LIMITS } from "../core/limits";
import { type Session, underOwnKey } from "../core/session";
import type { Directory, SessionRow } from "../sessions/directory";
import type { SessionStores, Tables } from "../store/stores";
import { type ArchiveFile, ownerOf } from "./files";
import type { RowAction } from "./plan";
import type { Kept, Plan } from "./planner";

/** How much a plan removes. All but `archivedSessions` is gone for good. */
export interface Amounts {
  archivedSessions: number;
  deletedSessions: number;
  transcripts: number;
  files: number;
  auditEvents: number;
}

export interface PreviewItem {
  what: "session" | "transcript" | "archive" | "checkpoint";
  why: RowAction | Kept["reason"] | "evict-budget" | "expired";
  /** Null for a file whose session is gone. */
  session: SessionRow | null;
  /** From the state directory. */
  file?: string;
  owner: string | null;
  /** A session's last change, or when a transcript ended or was archived. */
  time: number | null;
}

export interface PreviewDependencies {
  state: State;
  stores: SessionStores;
  tables: Tables<"maintenance" | "people">;
  directory: Directory;
}

export function amountsOf({ removals, disk, audit }: Plan): Amounts {
  const deletedSessions = removals.filter(({ action }) => action === "retention").length;
  return {
    archivedSessions: removals.length - deletedSessions,
    deletedSessions,
    transcripts: disk.transcripts.length,
    files: disk.expired.length + disk.archives.length + disk.strays.length,
    auditEvents: audit.count,
  };
}

/** A page each of what goes and of what is kept. What cannot be brought back comes first. */
export async function describePlan(
  { state, stores, tables, directory }: PreviewDependencies,
  actor: Actor,
  { removals, kept, disk }: Plan,
): Promise<{ items: PreviewItem[]; kept: PreviewItem[] }> {
  type Why = PreviewItem["why"];
  const { sessions, transcripts } = stores.durable;
  const about = async (held: Session | null): Promise<Pick<PreviewItem, "session" | "owner">> => {
    const session = held && { ...(await directory.row(actor, held)), key: underOwnKey(held).key };
    return { session, owner: session?.owner ?? null };
  };
  const session = (key: string, why: Why) => async (): Promise<PreviewItem> => {
    const found = await sessions.load(key);
    return { what: "session", why, ...(await about(found)), time: found?.updatedAt ?? null };
  };
  const transcript =
    (key: string, [newest]: string[]) =>
    async (): Promise<PreviewItem> => ({
      what: "transcript",
      why: "evict-budget",
      ...(await about(await sessions.load(key))),
      time:
        (await transcripts.list(key)).find((each) => each.sessionId === newest)?.endedAt ?? null,
    });
  const archive = (file: ArchiveFile, why: Why) => async (): Promise<PreviewItem> => {
    const id = await ownerOf(path.join(state.dir, file.path));
    const owner = (id && (await tables.people.find({ id }))?.username) || null;
    const { session } = await about(await tables.maintenance.sessionOf(file.sessionId));
    return { what: "archive", why, session, owner, file: file.path, time: file.archivedAt };
  };
  const checkpoint = (file: string) => (): PreviewItem => ({
    what: "checkpoint",
    why: "expired",
    session: null,
    owner: null,
    file,
    time: null,
  });

  const ofSessions = (forGood: boolean): Describe[] =>
    removals
      .filter(({ action }) => (action === "retention") === forGood)
      .map(({ row, action }) => session(row.key, action));
  return {
    items: await firstPage([
      ...ofSessions(true),
      ...disk.transcripts.map(({ key, sessionIds }) => transcript(key, sessionIds)),
      ...disk.archives.map((file) => archive(file, "evict-budget")),
      ...disk.expired.map((file) => archive(file, "expired")),
      ...ofSessions(false),
      ...disk.strays.map((file) => checkpoint(file.path)),
    ]),
    kept: await firstPage(kept.map(({ row, reason }) => session(row.key, reason))),
  };
}

type Describe = () => PreviewItem | Promise<PreviewItem>;

async function firstPage(all: Describe[]): Promise<PreviewItem[]> {
  const page: PreviewItem[] = [];
  for (const describe of all.slice(0, LIMITS.pageRows)) page.push(await describe());
  return page;
}
