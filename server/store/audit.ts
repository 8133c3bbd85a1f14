import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import { fromRow } from "./rows";

export interface AuditEvent {
  seq: number;
  at: number;
  actor: string;
  action: string;
  subject: string | null;
  ownerId: string | null;
  /** What an admin stated in order to read a session. */
  reason?: string | null;
}

export interface AuditQuery {
  actor?: string;
  /** Matched by its beginning. */
  action?: string;
  ownerId?: string;
  subject?: string;
  before?: number;
  limit: number;
}

/** The events before a time, but for those by or about anyone or anything in `except`. */
export interface OldEvents {
  before: number;
  /** Usernames, people's ids and sessions' digests. */
  except: string[];
}

const SLICE = 2000;

export class AuditTable {
  constructor(private readonly db: Database) {}

  async add(event: Omit<AuditEvent, "seq">): Promise<void> {
    await this.db.auditEvent.create({ data: event, select: { seq: true } });
  }

  /** Newest first. */
  async list({ before, limit, action, ...match }: AuditQuery): Promise<AuditEvent[]> {
    const rows = await this.db.auditEvent.findMany({
      where: { ...match, action: { startsWith: action }, seq: { lt: before } },
      orderBy: { seq: "desc" },
      take: limit,
    });
    return rows.map(fromRow<AuditEvent>);
  }

  countOld(old: OldEvents): Promise<number> {
    return this.inSlices(old, (where) => Prisma.sql`SELECT 1 FROM AuditEvent WHERE ${where}`);
  }

  removeOld(old: OldEvents): Promise<number> {
    return this.inSlices(
      old,
      (where) => Prisma.sql`DELETE FROM AuditEvent WHERE ${where} RETURNING 1`,
    );
  }

  /** Events are stored in the order of time, so it stops at the first slice that begins too late. */
  private async inSlices(
    { before, except }: OldEvents,
    statement: (where: Prisma.Sql) => Prisma.Sql,
  ): Promise<number> {
    const { raw } = this.db;
    const kept = listInSql(except);
    for (let [from, count] = [0, 0]; ; await yieldToOthers()) {
      const [first] = await raw.query<{ seq: number; at: number }>(
        Prisma.sql`SELECT seq, at FROM AuditEvent WHERE seq >= ${from} ORDER BY seq LIMIT 1`,
      );
      if (!first || first.at >= before) return count;
      from = first.seq + SLICE;
      const where = Prisma.sql`seq >= ${first.seq} AND seq < ${from} AND at < ${before}
        AND actor NOT IN ${kept} AND coalesce(subject, '') NOT IN ${kept}
        AND coalesce(ownerId, '') NOT IN ${kept}`;
      count += (await raw.query(statement(where))).length;
    }
  }
}
