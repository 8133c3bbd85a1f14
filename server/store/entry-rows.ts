import type { Entry, Stored } from "../core/entries";
import type { Session } from "../core/session";
import type { Transaction } from "./database";
import { type SessionChange, toColumns, toSession } from "./rows";
import { indexEntry } from "./search-index";

export const toEntry = ({ seq, json }: { seq: number; json: string }): Stored => ({
  ...(JSON.parse(json) as Entry),
  seq,
});

/** The entry as it is stored: a copy leaves the `seq` of its source behind. */
const toJson = (entry: Entry): string => JSON.stringify({ ...entry, seq: undefined });

export const bytesOf = (entry: Entry): number => Buffer.byteLength(toJson(entry));

export async function insertEntry(
  tx: Transaction,
  sessionId: string,
  entry: Entry,
): Promise<Stored> {
  const { seq } = await tx.entry.create({
    data: { sessionId, id: entry.id, type: entry.type, json: toJson(entry) },
    select: { seq: true },
  });
  await indexEntry(tx, sessionId, seq, entry);
  return { ...entry, seq };
}

export interface Appended {
  session: Session;
  entry: Stored;
}

/** Adds to the session's current transcript. Fails if the session was reset or deleted meanwhile. */
export async function appendEntry(
  tx: Transaction,
  { key, generation }: Session,
  entry: Entry,
  change: SessionChange = {},
): Promise<Appended> {
  const increment = bytesOf(entry);
  const row = await tx.session.update({
    where: { key, generation },
    data: {
      activeBytes: { increment },
      bytes: { increment },
      ...toColumns({ updatedAt: entry.timestamp, ...change }),
    },
  });
  return { session: toSession(row), entry: await insertEntry(tx, row.sessionId, entry) };
}
