import { setImmediate as yieldToOthers } from "node:timers/promises";
import { type Entry, type Stored, type StoredMessage } from "../core/entries";
import { LIMITS } from "../core/limits";
import type { Session, Transcript } from "../core/session";
import { among, fitting, sizesOf } from "./batches";
import type { Database } from "./database";
import { type Appended, type EntryRow, ON_PATH, appendEntry, toEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import type { SessionChange } from "./rows";
import { nextStart } from "./transcript-start";

// Long transcripts are read in batches, between which other sessions run.
const READ_BATCH = 200;
const READ_BATCH_BYTES = 1024 * 1024;

function lineageIn(transcripts: Transcript[], sessionId: string): string[] {
  const predecessors = new Map(transcripts.map((t) => [t.sessionId, t.predecessorId]));
  const lineage: string[] = [];
  for (
    let id: string | null | undefined = sessionId;
    id && predecessors.has(id);
    id = predecessors.get(id)
  ) {
    lineage.push(id);
  }
  return lineage;
}

/** Every read keeps to a transcript's path, unless it says otherwise. */
export class TranscriptTable {
  constructor(private readonly db: Database) {}

  append(session: Session, entry: Entry, change?: SessionChange): Promise<Appended> {
    const { raw } = this.db;
    return raw.transaction(() => appendEntry(raw, session, entry, change));
  }

  /** Oldest first. An import can add old ones late, so `number` alone does not say. */
  list(key: string): Promise<Transcript[]> {
    return this.db.raw
      .query(Prisma.sql`SELECT sessionId, predecessorId, startedAt, endedAt, endReason
      FROM Transcript WHERE key = ${key} ORDER BY startedAt, number`);
  }

  nextStart(key: string, now: number): Promise<number> {
    return nextStart(this.db, key, now);
  }

  /** The session's current transcript and those that it continues, newest first. */
  async lineage({ key, sessionId }: Session): Promise<string[]> {
    return lineageIn(await this.list(key), sessionId);
  }

  /** The lineage, and then the abandoned successors of its transcripts and of theirs, newest first. */
  async family({ key, sessionId }: Session): Promise<string[]> {
    const all = await this.list(key);
    const lineage = lineageIn(all, sessionId);
    const family = new Set<string | null>(lineage);
    const abandoned = all.filter(
      (each) =>
        each.endReason === "abandoned" &&
        family.has(each.predecessorId) &&
        family.add(each.sessionId),
    );
    return [...lineage, ...abandoned.map((each) => each.sessionId).reverse()];
  }

  /** The transcript of the session's family that a compaction in another one began. */
  async successorAt(
    session: Session,
    predecessorId: string,
    entryId: string,
  ): Promise<string | undefined> {
    const successors = await this.db.transcript.findMany({
      where: {
        predecessorId,
        key: session.key,
        entries: { some: { id: entryId, type: "compaction" } },
      },
    });
    return (await this.family(session)).find((id) => successors.some((t) => t.sessionId === id));
  }

  /** Every version, in the order of storage and in batches, each entry with its position. */
  async *readTree(sessionId: string, afterSeq = 0): AsyncGenerator<Stored[]> {
    type Row = EntryRow & { parentSeq: number | null; parentId: string | null; onPath: number };
    const where = Prisma.sql`sessionId = ${sessionId}`;
    for await (const stretch of this.stretches(where, afterSeq + 1)) {
      const rows = await this.db.raw.query<Row>(Prisma.sql`
        SELECT seq, json, parentSeq, ${ON_PATH} AS onPath,
          (SELECT id FROM Entry p WHERE p.seq = parentSeq) AS parentId
        FROM Entry LEFT JOIN Parent USING (seq) WHERE ${stretch} ORDER BY seq`);
      yield rows.map(({ parentSeq, parentId, onPath, ...row }) => ({
        ...toEntry(row),
        position: { parentId: parentSeq === null ? undefined : parentId, onPath: onPath === 1 },
      }));
    }
  }

  /** The entries from `seq` on, oldest first, in batches. */
  async *read(sessionId: string, seq = 0): AsyncGenerator<Stored[]> {
    const where = Prisma.sql`sessionId = ${sessionId} AND ${ON_PATH}`;
    for await (const stretch of this.stretches(where, seq)) {
      const rows = await this.db.raw.query<EntryRow>(
        Prisma.sql`SELECT seq, json FROM Entry WHERE ${stretch} ORDER BY seq`,
      );
      yield rows.map(toEntry);
    }
  }

  /** Narrows a test on entries to one batch after another. There is always a first. */
  private async *stretches(where: Prisma.Sql, seq: number): AsyncGenerator<Prisma.Sql> {
    for (let from = seq; ; await yieldToOthers()) {
      const rows = await sizesOf(
        this.db.raw,
        Prisma.sql`${where} AND seq >= ${from} ORDER BY seq`,
        READ_BATCH,
      );
      const batch = fitting(rows, READ_BATCH_BYTES);
      const last = batch.at(-1)?.seq ?? from;
      yield Prisma.sql`${where} AND seq BETWEEN ${from} AND ${last}`;
      if (batch.length === rows.length && rows.length < READ_BATCH) return;
      from = last + 1;
    }
  }

  /** The session's path through all its transcripts since the last reset, each entry once. */
  async *readLineage(session: Session): AsyncGenerator<Stored> {
    const seen = new Set<string>();
    for (const sessionId of (await this.lineage(session)).reverse()) {
      for await (const batch of this.read(sessionId)) {
        yield* batch.filter(({ id }) => !seen.has(id) && seen.add(id));
      }
    }
  }

  /** The newest entries that people are shown before `seq`, oldest first. */
  async page(sessionId: string, limit: number, seq?: number): Promise<Stored[]> {
    return this.newestOf(await this.pageSeqs(sessionId, limit, seq));
  }

  async pageSeqs(sessionId: string, limit: number, seq = Infinity): Promise<number[]> {
    const rows = await this.db.raw.query<{ seq: number }>(Prisma.sql`SELECT seq FROM Entry
      WHERE sessionId = ${sessionId} AND seq < ${seq} AND type != 'custom' AND ${ON_PATH}
      ORDER BY seq DESC LIMIT ${limit}`);
    return rows.map((row) => row.seq).reverse();
  }

  /** As many of the last of these entries as one page holds. */
  async newestOf(seqs: number[]): Promise<Stored[]> {
    const rows = await sizesOf(
      this.db.raw,
      Prisma.sql`${among(seqs)} ORDER BY seq DESC`,
      seqs.length,
    );
    return this.at(
      fitting(rows, LIMITS.historyBytes)
        .map(({ seq }) => seq)
        .reverse(),
    );
  }

  /** The newest copy of an entry in any of the transcripts. */
  async find(
    sessionIds: string[],
    id: string,
    { everyVersion = false } = {},
  ): Promise<{ sessionId: string; entry: Stored } | null> {
    const [row] = await this.db.raw.query<EntryRow & { sessionId: string }>(Prisma.sql`
      SELECT seq, json, sessionId FROM Entry WHERE seq = (SELECT max(+seq) FROM Entry
        WHERE sessionId IN ${listInSql(sessionIds)} AND id = ${id} AND (${everyVersion} OR ${ON_PATH}))`);
    return row ? { sessionId: row.sessionId, entry: toEntry(row) } : null;
  }

  /** Those of the messages that are there, in the order of their ids. */
  async messages(
    sessionIds: string[],
    ids: string[],
    options?: { everyVersion: boolean },
  ): Promise<StoredMessage[]> {
    const found = await Promise.all(ids.map((id) => this.find(sessionIds, id, options)));
    return found.flatMap((each) => (each?.entry.type === "message" ? each.entry : []));
  }

  /** The newest user message, also where a compaction has left it behind. */
  async latestRequest(session: Session): Promise<StoredMessage | null> {
    for (const sessionId of await this.lineage(session)) {
      const [row] = await this.db.raw.query<EntryRow>(Prisma.sql`SELECT seq, json FROM Entry
        WHERE sessionId = ${sessionId} AND type = 'message' AND json ->> '$.message.role' = 'user'
        AND ${ON_PATH} ORDER BY seq DESC LIMIT 1`);
      if (row) return toEntry(row) as StoredMessage;
    }
    return null;
  }

  /** The first user messages up to a `seq`. `authored` leaves out those that name no author. */
  async firstRequests(
    sessionId: string,
    { limit, through, authored }: { limit: number; through: number; authored: boolean },
  ): Promise<StoredMessage[]> {
    const rows = await this.db.raw.query<EntryRow>(Prisma.sql`SELECT seq, json FROM Entry
      WHERE sessionId = ${sessionId} AND seq <= ${through} AND json ->> '$.message.role' = 'user'
      AND (NOT ${authored} OR json -> '$.message.author' IS NOT NULL) AND ${ON_PATH}
      ORDER BY seq LIMIT ${limit}`);
    return rows.map(toEntry) as StoredMessage[];
  }

  /** How many messages of the current transcript, of any version, hold words of others than its owner. */
  async countGuestMessages({ sessionId, ownerId }: Session): Promise<number> {
    const [row] = await this.db.raw.query<{ count: number }>(Prisma.sql`SELECT count(*) AS count
      FROM Entry WHERE sessionId = ${sessionId} AND (json ->> '$.message.author.id' != ${ownerId}
        OR EXISTS (SELECT 1 FROM json_each(Entry.json, '$.principals')
          WHERE Entry.json -> '$.message.author' IS NOT NULL AND value ->> '$.personId' != ${ownerId}))`);
    return row?.count ?? 0;
  }

  /** The size of the entries up to a `seq`, of every version, found without reading them. */
  async bytes(sessionId: string, through = Infinity): Promise<number> {
    const [row] = await this.db.raw.query<{ bytes: number }>(Prisma.sql`
      SELECT total(octet_length(json)) AS bytes FROM Entry
      WHERE sessionId = ${sessionId} AND seq <= ${through}`);
    return row?.bytes ?? 0;
  }

  /** In the order asked for, whatever their version. */
  async at(seqs: number[]): Promise<Stored[]> {
    const found = new Map<number, Stored>();
    for await (const stretch of this.stretches(among(seqs), 0)) {
      const rows = await this.db.raw.query<EntryRow>(
        Prisma.sql`SELECT seq, json FROM Entry WHERE ${stretch}`,
      );
      for (const row of rows) found.set(row.seq, toEntry(row));
    }
    return seqs.flatMap((seq) => found.get(seq) ?? []);
  }
}
