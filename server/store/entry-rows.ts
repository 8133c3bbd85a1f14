import type { Entry, Stored } from "../core/entries";
import { sessionNotFound } from "../core/errors";
import type { Session } from "../core/session";
import type { RawSql } from "./raw-sql";
import { Prisma } from "./generated/client";
import type { SessionChange } from "./rows";
import { indexEntries } from "./search-index";

const { sql, join, empty } = Prisma;

export interface EntryRow {
  seq: number;
  json: string;
}

/** A spread would give each entry a shape of its own, which V8 reads many times slower. */
export const toEntry = ({ seq, json }: EntryRow): Stored =>
  Object.assign(JSON.parse(json) as Entry, { seq });

/** The entry as it is stored: a copy leaves the `seq` of its source behind. */
const toJson = (entry: Entry): string => JSON.stringify({ ...entry, seq: undefined });

export const bytesOf = (entry: Entry): number => Buffer.byteLength(toJson(entry));

function insertRow(raw: RawSql, sessionId: string, entry: Entry): Stored {
  const [row] = raw.run<EntryRow>(sql`INSERT INTO Entry (sessionId, id, type, json)
    VALUES (${sessionId}, ${entry.id}, ${entry.type}, ${toJson(entry)}) RETURNING seq`);
  return { ...entry, seq: row?.seq ?? 0 };
}

export function insertEntry(raw: RawSql, sessionId: string, entry: Entry): Stored {
  const stored = insertRow(raw, sessionId, entry);
  indexEntries(raw, sessionId, [stored]);
  return stored;
}

/** A few dozen entries, indexed at once for a fraction of the cost of one by one. */
export function insertEntries(raw: RawSql, sessionId: string, entries: Entry[]): void {
  const stored = entries.map((entry) => insertRow(raw, sessionId, entry));
  indexEntries(raw, sessionId, stored);
}

export interface Appended {
  session: Session;
  entry: Stored;
}

/**
 * Adds to the session's current transcript. Fails if the session was reset or deleted meanwhile or,
 * where the change holds a count of tokens, compacted: a count from before must not outlive that.
 */
export function appendEntry(
  raw: RawSql,
  { key, generation, boundaryId }: Session,
  entry: Entry,
  change: SessionChange = {},
): Appended {
  const added = bytesOf(entry);
  const values = {
    activeBytes: sql`activeBytes + ${added}`,
    bytes: sql`bytes + ${added}`,
    updatedAt: entry.timestamp,
    ...change,
  };
  const assignments = Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([column, value]) => sql`${Prisma.raw(column)} = ${value}`);
  const [session] = raw.run<Session>(sql`UPDATE Session SET ${join(assignments)}
    WHERE key = ${key} AND generation = ${generation}
    ${change.totalTokens === undefined ? empty : sql`AND boundaryId IS ${boundaryId}`}
    RETURNING *`);
  if (!session) throw sessionNotFound();
  return { session, entry: insertEntry(raw, session.sessionId, entry) };
}
