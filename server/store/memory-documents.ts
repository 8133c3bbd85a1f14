import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import { type TranscriptFilter, condition } from "./transcript-filter";

const { sql } = Prisma;

/** One scope as one memory provider holds it. */
export interface Copy {
  provider: string;
  scope: string;
}

/** The columns are explained in prisma/schema.prisma. */
export interface HeldDocument {
  document: string;
  version: string | null;
  stale: boolean;
}

export interface Conversation {
  key: string;
  sessionId: string;
  lastSeq: number;
}

/** The `document` of the row that stands for its whole scope. */
export const WHOLE_SCOPE = "";

/** What memory providers have been given, so that they can be brought up to date and made to forget. */
export class MemoryDocumentTable {
  constructor(private readonly db: Database) {}

  list({ provider, scope }: Copy): Promise<HeldDocument[]> {
    return this.db.raw.query(sql`SELECT document, version, stale FROM MemoryDocument
      WHERE provider = ${provider} AND scope = ${scope}`);
  }

  /** A row that has gone stale meanwhile stays so. */
  async put({ provider, scope }: Copy, document: string, version: string | null): Promise<void> {
    await this.db.raw.query(sql`INSERT INTO MemoryDocument (provider, scope, document, version)
      VALUES (${provider}, ${scope}, ${document}, ${version})
      ON CONFLICT DO UPDATE SET version = excluded.version`);
  }

  async remove({ provider, scope }: Copy, document: string): Promise<void> {
    await this.db.raw.query(sql`DELETE FROM MemoryDocument
      WHERE provider = ${provider} AND scope = ${scope}
      AND (${document === WHOLE_SCOPE} OR document = ${document})`);
  }

  /** Marks the scopes that fit a glob pattern to be forgotten. */
  retire(pattern: string): Promise<Copy[]> {
    return this.db.raw.query(sql`UPDATE MemoryDocument SET stale = true
      WHERE document = ${WHOLE_SCOPE} AND scope GLOB ${pattern} RETURNING provider, scope`);
  }

  /** Marks all that other providers hold to be forgotten. */
  async retireOthers(provider: string | null): Promise<void> {
    await this.db.raw.query(sql`UPDATE MemoryDocument SET stale = true
      WHERE document = ${WHOLE_SCOPE} AND provider IS NOT ${provider} AND NOT stale`);
  }

  /** Those that have something to forget: of these sessions, or at all. */
  stale(keys?: string[]): Promise<Copy[]> {
    const ofSessions = sql`AND document IN (SELECT sessionId FROM Transcript
      WHERE key IN ${listInSql(keys ?? [])})`;
    return this.db.raw.query(sql`SELECT DISTINCT provider, scope FROM MemoryDocument
      WHERE stale = true ${keys ? ofSessions : Prisma.empty}`);
  }

  async providers(): Promise<string[]> {
    const rows = await this.db.raw.query<Copy>(
      sql`SELECT DISTINCT provider FROM MemoryDocument WHERE document = ${WHOLE_SCOPE}`,
    );
    return rows.map(({ provider }) => provider);
  }

  /** The transcripts within the filter that hold anything. */
  async conversations(filter: TranscriptFilter): Promise<Conversation[]> {
    const found: Conversation[] = [];
    for (const clause of filter) {
      const rows = await this.db.raw.query<Conversation>(sql`SELECT s.key, t.sessionId,
          (SELECT max(seq) FROM Entry WHERE sessionId = t.sessionId) AS lastSeq
        FROM Session s JOIN Transcript t ON t.key = s.key AND t.endReason IS NOT 'abandoned'
        WHERE ${condition(clause)} AND lastSeq IS NOT NULL`);
      found.push(...rows);
    }
    return found;
  }
}
