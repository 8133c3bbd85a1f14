import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Entry } from "../core/entries";
import type { Database } from "./database";
import { ON_PATH, bytesOf, insertEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { refuseLateWrite } from "./rows";

const { sql } = Prisma;

/** What an import needs in order to tell what it has stored before. */
export class ImportTable {
  constructor(private readonly db: Database) {}

  /** The first of a key's transcripts that holds the entry. */
  async locate(key: string, entryId: string): Promise<string | null> {
    const [row] = await this.db.$queryRaw<{ sessionId: string }[]>`
      SELECT sessionId FROM Transcript CROSS JOIN Entry USING (sessionId)
      WHERE key = ${key} AND id = ${entryId} ORDER BY number LIMIT 1`;
    return row?.sessionId ?? null;
  }

  /** Oldest first. */
  async entryIds(sessionId: string): Promise<string[]> {
    const rows = await this.db.raw.query<{ id: string }>(
      sql`SELECT id FROM Entry WHERE sessionId = ${sessionId} ORDER BY seq`,
    );
    return rows.map(({ id }) => id);
  }

  /** For each of a key's entries, the first transcript that holds it. */
  async transcriptsByEntry(key: string): Promise<Map<string, string>> {
    const rows = await this.db.raw.query<{ id: string; sessionId: string }>(sql`
      SELECT id, sessionId FROM Transcript CROSS JOIN Entry USING (sessionId)
      WHERE key = ${key} ORDER BY number DESC`);
    return new Map(rows.map(({ id, sessionId }) => [id, sessionId]));
  }

  /** Of the transcript's path. */
  async lastMessageId(sessionId: string): Promise<string | undefined> {
    const [row] = await this.db.raw.query<{ id: string }>(sql`SELECT id FROM Entry
      WHERE sessionId = ${sessionId} AND type = 'message' AND ${ON_PATH} ORDER BY seq DESC LIMIT 1`);
    return row?.id;
  }

  /** Adds an entry below its parent and off the path, which it is safe to do during a turn. */
  async addVersion(sessionId: string, entry: Entry): Promise<void> {
    const { raw } = this.db;
    const write = (): void => {
      insertEntry(raw, sessionId, { ...entry, position: { ...entry.position, onPath: false } });
      raw.run(sql`UPDATE Session SET bytes = bytes + ${bytesOf(entry)}
        WHERE key = (SELECT key FROM Transcript WHERE sessionId = ${sessionId})`);
    };
    await raw.transaction(write).catch(refuseLateWrite);
    await yieldToOthers();
  }

  /** The entries that were emptied in a person's sessions, also in those that are gone. */
  forgottenBy(personId: string | null): Promise<Pick<Entry, "id" | "timestamp">[]> {
    return this.db.raw.query(
      sql`SELECT entryId AS id, timestamp FROM Forgotten WHERE personId = ${personId}`,
    );
  }

  /** The keys that an owner's sessions had before they went into the bin. */
  async binnedKeys(ownerId: string | null): Promise<Set<string>> {
    const rows = await this.db.raw.query<{ key: string }>(sql`SELECT binnedFrom AS key FROM Session
      WHERE ownerId IS ${ownerId} AND binnedFrom IS NOT NULL`);
    return new Set(rows.map(({ key }) => key));
  }

  /** Undefined if there is no such transcript, and null if it belongs to no session. */
  async keyOf(sessionId: string): Promise<string | null | undefined> {
    const query = sql`SELECT key FROM Transcript WHERE sessionId = ${sessionId}`;
    return (await this.db.raw.query<{ key: string | null }>(query))[0]?.key;
  }

  /** Whatever the letter case. */
  async keysWith(text: string): Promise<string[]> {
    const rows = await this.db.session.findMany({
      where: { key: { contains: text } },
      select: { key: true },
    });
    return rows.map(({ key }) => key);
  }

  async rekey(key: string, renamed: string): Promise<void> {
    await this.db.session.update({ where: { key }, data: { key: renamed } });
  }

  /** Makes a staged transcript one of a session's earlier ones. */
  async attachEarlier(key: string, sessionId: string, now: number): Promise<void> {
    await this.db.$executeRaw`UPDATE Transcript
      SET key = ${key}, endedAt = coalesce(endedAt, ${now}), endReason = coalesce(endReason, 'reset')
      WHERE sessionId = ${sessionId}`;
  }
}
