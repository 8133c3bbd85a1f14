import type { CompactionEntry, NoticeEntry, Stored, StoredMessage } from "../core/entries";
import { overdue } from "../core/pace";
import type { Session } from "../core/session";
import { estimateMessage } from "../models/estimate";
import type { SessionStore } from "../store/stores";
import { plainest } from "./well-formed";

/** The part of a transcript that still reaches the model: all from the latest compaction's cut. */
export interface ActiveHistory {
  session: Session;
  boundary: CompactionEntry | null;
  entries: StoredMessage[];
  /** Those that bear on later requests. */
  notices: NoticeEntry[];
  lastSeq: number;
}

export const emptyActive = (session: Session): ActiveHistory => ({
  session,
  boundary: null,
  entries: [],
  notices: [],
  lastSeq: session.contextFrom - 1,
});

export function addEntry(active: ActiveHistory, entry: Stored): void {
  active.lastSeq = entry.seq;
  if (entry.type === "message") active.entries.push(entry);
  if (entry.type === "notice" && (entry.withholds ?? entry.flattens ?? entry.omits ?? entry.topic))
    active.notices.push(entry);
  if (entry.type === "compaction" && entry.id === active.session.boundaryId) {
    active.boundary = entry;
  }
}

/** What a request needs of a message is remembered, so this spreads its cost over a long read. */
export async function addEntries(active: ActiveHistory, entries: Stored[]): Promise<void> {
  for (const entry of entries) {
    addEntry(active, entry);
    if (entry.type === "message") estimateMessage(plainest(entry.message));
    await overdue();
  }
}

/** Given an earlier reading of the same stretch, reads only what has been added since. */
export async function readActive(
  store: SessionStore,
  session: Session,
  earlier?: ActiveHistory,
): Promise<ActiveHistory> {
  const isSame = (field: keyof Session): boolean => earlier?.session[field] === session[field];
  const active =
    earlier && isSame("sessionId") && isSame("generation") && isSame("boundaryId")
      ? { ...earlier, session, entries: [...earlier.entries], notices: [...earlier.notices] }
      : emptyActive(session);
  for await (const batch of store.transcripts.read(session.sessionId, active.lastSeq + 1)) {
    await addEntries(active, batch);
  }
  return active;
}
