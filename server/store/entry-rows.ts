import type { Entry, Position, Stored } from "../core/entries";
import { sessionNotFound } from "../core/errors";
import type { Session } from "../core/session";
import { indexEntries, unindexEntry } from "./indexing";
import type { RawSql } from "./raw-sql";
import { Prisma } from "./generated/client";
import type { SessionChange } from "./rows";

const { sql, join, empty } = Prisma;

/** A test on a row of `Entry`. */
export const ON_PATH = sql`seq NOT IN (SELECT seq FROM OffPath)`;

export interface EntryRow {
  seq: number;
  json: string;
}

/** A spread would give each entry a shape of its own, which V8 reads many times slower. */
export const toEntry = ({ seq, json }: EntryRow): Stored =>
  Object.assign(JSON.parse(json) as Entry, { seq });

/** The entry as it is stored: a copy leaves the `seq` of its source behind. */
export const toJson = (entry: Entry): string =>
  JSON.stringify({ ...entry, seq: undefined, position: undefined });

export const bytesOf = (entry: Entry): number => Buffer.byteLength(toJson(entry));

function insertRow(raw: RawSql, sessionId: string, entry: Entry, json: string): Stored {
  raw.run(sql`INSERT INTO Entry (sessionId, id, type, json)
    VALUES (${sessionId}, ${entry.id}, ${entry.type}, ${json})`);
  // RETURNING would build a table for it, which costs as much as the insert.
  const [row] = raw.run<{ seq: number }>(sql`SELECT last_insert_rowid() AS seq`);
  const seq = row?.seq ?? 0;
  if (entry.position) place(raw, sessionId, seq, entry.position);
  return { ...entry, seq };
}

function place(raw: RawSql, sessionId: string, seq: number, { parentId, onPath }: Position): void {
  if (!onPath) raw.run(sql`INSERT INTO OffPath (seq, sessionId) VALUES (${seq}, ${sessionId})`);
  if (parentId === undefined) return;
  raw.run(sql`INSERT INTO Parent (seq, parentSeq) VALUES (${seq},
    coalesce((SELECT seq FROM Entry WHERE sessionId = ${sessionId} AND id = ${parentId}), 0))`);
}

/** Makes a new entry the child of the path's leaf, where that is not the entry stored before it. */
function joinPath(raw: RawSql, sessionId: string, seq: number): void {
  const earlier = sql`SELECT max(seq) FROM Entry WHERE sessionId = ${sessionId} AND seq < ${seq}`;
  if (raw.run(sql`SELECT 1 FROM OffPath WHERE seq = (${earlier})`).length === 0) return;
  raw.run(sql`INSERT INTO Parent (seq, parentSeq)
    VALUES (${seq}, coalesce((${earlier} AND ${ON_PATH}), 0))`);
}

export function insertEntry(
  raw: RawSql,
  sessionId: string,
  entry: Entry,
  json = toJson(entry),
): Stored {
  const stored = insertRow(raw, sessionId, entry, json);
  indexEntries(raw, sessionId, [stored]);
  return stored;
}

/** A few dozen entries, indexed at once for a fraction of the cost of one by one. */
export function insertEntries(
  raw: RawSql,
  sessionId: string,
  rows: { entry: Entry; json: string }[],
  defersIndex: boolean,
): void {
  const stored = rows.map(({ entry, json }) => insertRow(raw, sessionId, entry, json));
  if (!defersIndex) return indexEntries(raw, sessionId, stored);
  for (const { seq } of stored) raw.run(sql`INSERT INTO Unindexed (seq) VALUES (${seq})`);
}

/** Only for forgetting. The index, the files in use and the session's size follow the new content. */
export function replaceEntry(raw: RawSql, entry: Stored): void {
  const [{ seq }, json] = [entry, toJson(entry)];
  const [old] = raw.run<{ sessionId: string; bytes: number }>(
    sql`SELECT sessionId, octet_length(json) AS bytes FROM Entry WHERE seq = ${seq}`,
  );
  if (!old) return;
  raw.run(sql`UPDATE Entry SET json = ${json} WHERE seq = ${seq}`);
  raw.run(sql`DELETE FROM FileUse WHERE seq = ${seq} AND instr(${json}, fileId) = 0`);
  raw.run(sql`UPDATE Session SET bytes = max(0, bytes + ${Buffer.byteLength(json) - old.bytes})
    WHERE key = (SELECT key FROM Transcript WHERE sessionId = ${old.sessionId})
    AND sessionId = ${old.sessionId}`);
  unindexEntry(raw, seq);
  indexEntries(raw, old.sessionId, [entry]);
}

export interface Appended {
  session: Session;
  entry: Stored;
}

/**
 * Adds to the session's path. Fails if the session was reset, rewound or deleted meanwhile or,
 * where the change holds a count of tokens, compacted: a count from before must not outlive that.
 */
export function appendEntry(
  raw: RawSql,
  { key, generation, boundaryId }: Session,
  entry: Entry,
  change: SessionChange = {},
): Appended {
  const json = toJson(entry);
  const added = Buffer.byteLength(json);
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
  const stored = insertEntry(raw, session.sessionId, entry, json);
  joinPath(raw, session.sessionId, stored.seq);
  return { session, entry: stored };
}
