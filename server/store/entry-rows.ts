import type { Entry, Stored } from "../core/entries";
import type { Session } from "../core/session";
import type { Transaction } from "./database";
import { type SessionChange, toColumns, toSession } from "./rows";
import { indexEntries } from "./search-index";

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
  await indexEntries(tx, sessionId, [{ ...entry, seq }]);
  return { ...entry, seq };
}

/** A few dozen entries at once, at a fraction of the cost of one by one. */
export async function insertEntries(
  tx: Transaction,
  sessionId: string,
  entries: Entry[],
): Promise<void> {
  const rows = await tx.entry.createManyAndReturn({
    data: entries.map((entry) => ({
      sessionId,
      id: entry.id,
      type: entry.type,
      json: toJson(entry),
    })),
    select: { seq: true },
  });
  const seqs = rows.map((row) => row.seq).sort((a, b) => a - b);
  await indexEntries(
    tx,
    sessionId,
    entries.map((entry, i) => ({ ...entry, seq: seqs[i] ?? 0 })),
  );
}

export interface Appended {
  session: Session;
  entry: Stored;
}

/**
 * Adds to the session's current transcript. Fails if the session was reset or deleted meanwhile or,
 * where the change holds a count of tokens, compacted: a count from before must not outlive that.
 */
export async function appendEntry(
  tx: Transaction,
  { key, generation, boundaryId }: Session,
  entry: Entry,
  change: SessionChange = {},
): Promise<Appended> {
  const increment = bytesOf(entry);
  const row = await tx.session.update({
    where: { key, generation, ...(change.totalTokens !== undefined && { boundaryId }) },
    data: {
      activeBytes: { increment },
      bytes: { increment },
      ...toColumns({ updatedAt: entry.timestamp, ...change }),
    },
  });
  return { session: toSession(row), entry: await insertEntry(tx, row.sessionId, entry) };
}
