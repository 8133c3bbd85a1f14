import { randomUUID } from "node:crypto";
import { GatewayError } from "../core/errors";
import { isIncognito } from "../core/keys";
import { phrase } from "../core/phrase";
import type { EndReason, Session, SessionKind } from "../core/session";
import type { Database, Transaction } from "./database";
import { type ReviewQuery, reviewInSql } from "./flags";
import { type Filed, filedInSql } from "./folders";
import { Prisma } from "./generated/client";
import { type Match, allInSql, anyInSql } from "./match";
import { type SessionChange, refuseLateWrite, toColumns, toSession } from "./rows";
import { nextStart } from "./transcript-start";

export type NewSession = Pick<Session, "key" | "agentId" | "kind"> & SessionChange;

/** A place in a list. `rank` is the value that the list is in the order of. */
export interface Ranked {
  rank: number;
  key: string;
}

interface Position {
  updatedAt: number;
  key: string;
}

const END: Position = { updatedAt: Number.MAX_SAFE_INTEGER, key: "" };

export interface ListQuery {
  match: Match;
  filter?: Match;
  exceptKind?: SessionKind;
  filed?: Filed;
  review?: ReviewQuery;
  /** Undefined for both. */
  archived: boolean | undefined;
  /** With a bound at both ends, SQLite walks everyone's sessions of that time, not the owner's. */
  updatedSince?: number;
  updatedBefore?: number;
  before?: Ranked;
  limit: number;
}

export type Titled = Pick<Session, "key" | "label" | "kind" | "updatedAt">;

export interface Renewal {
  endReason: EndReason;
  /** Fields that the new session starts with. A `sessionId` names a staged transcript. */
  change?: SessionChange;
}

const FRESH = {
  pins: [],
  boundaryId: null,
  contextFrom: 0,
  totalTokens: 0,
  compactionCount: 0,
  activeBytes: 0,
  bytes: 0,
} satisfies SessionChange;

/**
 * Gives a session a new empty transcript, or the staged one of its id. As a nested write, Prisma
 * would compile and cache a plan for every id.
 */
async function attach(tx: Transaction, session: Session, startedAt: number): Promise<Session> {
  const { key, sessionId } = session;
  const create = { key, sessionId, startedAt };
  await tx.transcript.upsert({ where: { sessionId }, create, update: { key } });
  return session;
}

/** `visible` is what access/visibility.ts allows a reader: only sessions that fit one of the matches. */
export class SessionTable {
  constructor(
    private readonly db: Database,
    private readonly incognito: boolean,
  ) {}

  /** A `sessionId` among the fields names a staged transcript. */
  async create(fields: NewSession, now: number): Promise<Session> {
    if (isIncognito(fields.key) !== this.incognito) {
      throw new GatewayError("bad_request", phrase('The key segment "incognito-" is reserved.'));
    }
    const { key, sessionId = randomUUID() } = fields;
    const times = { sessionStartedAt: now, lastInteractionAt: now, updatedAt: now };
    const row = { ...FRESH, ...times, ...fields, sessionId, incognito: this.incognito };
    const given = Object.entries(row).filter(([, value]) => value !== undefined);
    const { raw } = this.db;
    return raw.transaction(() => {
      const [session] = raw.run<Session>(Prisma.sql`
        INSERT INTO Session (${Prisma.raw(given.map(([column]) => column).join())})
        VALUES (${Prisma.join(given.map(([, value]) => value))}) RETURNING *`);
      raw.run(Prisma.sql`INSERT INTO Transcript (key, sessionId, startedAt)
        VALUES (${key}, ${sessionId}, ${now}) ON CONFLICT (sessionId) DO UPDATE SET key = ${key}`);
      return session as Session;
    });
  }

  async find(visible: Match[], key: string): Promise<Session | null> {
    const sql = Prisma.sql`SELECT * FROM Session WHERE key = ${key} AND ${anyInSql(visible)}`;
    return (await this.db.raw.query<Session>(sql))[0] ?? null;
  }

  /** For the gateway's own work on a session, after whoever asked for it was let in. */
  async load(key: string): Promise<Session | null> {
    const sql = Prisma.sql`SELECT * FROM Session WHERE key = ${key}`;
    return (await this.db.raw.query<Session>(sql))[0] ?? null;
  }

  /** Newest first, unless `review` names another order. */
  async list(visible: Match[], query: ListQuery): Promise<Session[]> {
    const { match, filter, exceptKind, archived, updatedSince, updatedBefore, before, limit } =
      query;
    const { rank, key } = before ?? { rank: END.updatedAt, key: END.key };
    const { from, where, order, tie } = await reviewInSql(this.db.raw, query.review ?? {});
    return this.db.raw.query(Prisma.sql`SELECT Session.* FROM ${from}
      WHERE ${allInSql(match)} AND ${allInSql(filter ?? {})} AND ${anyInSql(visible)}
        AND ${filedInSql(query.filed)} AND ${where} AND kind IS NOT ${exceptKind ?? null}
        AND ${archived === undefined ? Prisma.sql`TRUE` : Prisma.sql`archived = ${archived}`}
        AND ${updatedSince === undefined ? Prisma.sql`TRUE` : Prisma.sql`updatedAt >= ${updatedSince}`}
        AND ${updatedBefore === undefined ? Prisma.sql`TRUE` : Prisma.sql`updatedAt < ${updatedBefore}`}
        AND (${order}, ${tie}) < (${rank}, ${key})
      ORDER BY ${order} DESC, ${tie} DESC LIMIT ${limit}`);
  }

  /** The titles of all that fit `match`, in batches that each run along an index. */
  async *titles(visible: Match[], match: Match, size: number): AsyncGenerator<Titled[]> {
    for (const archived of [false, true]) {
      let last: Position | undefined = END;
      while (last) {
        const batch: Titled[] = await this.db.raw.query(
          Prisma.sql`SELECT key, label, kind, updatedAt FROM Session
            WHERE ${allInSql(match)} AND ${anyInSql(visible)} AND archived = ${archived}
              AND (updatedAt, key) < (${last.updatedAt}, ${last.key})
            ORDER BY updatedAt DESC, key DESC LIMIT ${size}`,
        );
        yield batch;
        last = batch[size - 1];
      }
    }
  }

  async count(visible: Match[]): Promise<number> {
    const sql = Prisma.sql`SELECT count(*) AS count FROM Session WHERE ${anyInSql(visible)}`;
    return (await this.db.raw.query<{ count: number }>(sql))[0]?.count ?? 0;
  }

  /** The keys and titles of one person's sessions. */
  labels(visible: Match[], ownerId: string): Promise<Pick<Session, "key" | "label">[]> {
    return this.db.raw.query(
      Prisma.sql`SELECT key, label FROM Session WHERE ownerId = ${ownerId} AND ${anyInSql(visible)}`,
    );
  }

  async anyWith(agentId: string): Promise<boolean> {
    const sql = Prisma.sql`SELECT 1 FROM Session WHERE agentId = ${agentId} LIMIT 1`;
    return (await this.db.raw.query(sql)).length > 0;
  }

  /** Oldest first, with those in the bin. */
  async keysOwnedBy(ownerId: string): Promise<string[]> {
    const sql = Prisma.sql`SELECT key FROM Session WHERE ownerId = ${ownerId} ORDER BY rowid`;
    return (await this.db.raw.query<{ key: string }>(sql)).map(({ key }) => key);
  }

  async anyOwnedBy(ownerId: string): Promise<Session | null> {
    const row = await this.db.session.findFirst({ where: { ownerId } });
    return row && toSession(row);
  }

  async sharedBy(ownerId: string): Promise<Session[]> {
    const where = { ownerId, visibility: { not: "private" }, binnedAt: null };
    return (await this.db.session.findMany({ where })).map(toSession);
  }

  /** The sessions whose titles are not yet known to be chosen or derived, oldest first. */
  withUnknownLabels(): Promise<(Session & { label: string })[]> {
    return this.db.raw.query(
      Prisma.sql`SELECT * FROM Session WHERE labelSource = 'unknown' ORDER BY rowid`,
    );
  }

  async idleSince(time: number): Promise<Session[]> {
    const rows = await this.db.session.findMany({ where: { lastInteractionAt: { lte: time } } });
    return rows.map(toSession);
  }

  /** What the sessions of one owner, or of everyone, hold, with their pins and the messages that wait for them. */
  async usage(ownerId?: string): Promise<{ sessions: number; bytes: number }> {
    const [row] = await this.db.raw.query<{ sessions: number; bytes: number }>(Prisma.sql`
      SELECT count(*) AS sessions, total(bytes + octet_length(pins)
        + (SELECT total(octet_length(arguments)) FROM Approval WHERE Approval.key = Session.key)
        + (SELECT total(octet_length(comment)) FROM Rating WHERE Rating.key = Session.key)
        + (SELECT total(octet_length(text)) FROM ReviewNote WHERE ReviewNote.key = Session.key)
        + (SELECT total(bytes) FROM Run WHERE Run.key = Session.key)) AS bytes
      FROM Session WHERE ${ownerId ?? null} IS NULL OR ownerId = ${ownerId ?? null}`);
    return row ?? { sessions: 0, bytes: 0 };
  }

  async update(key: string, change: SessionChange, now: number): Promise<Session> {
    const data = toColumns({ updatedAt: now, ...change });
    return toSession(await this.db.session.update({ where: { key }, data }).catch(refuseLateWrite));
  }

  /** Replaces a derived title. Null if the session has had another title or transcript since. */
  async retitle(
    { key, sessionId, label }: Pick<Session, "key" | "sessionId" | "label">,
    title: string,
  ): Promise<Session | null> {
    const where = { key, sessionId, label, labelSource: "derived" };
    const { count } = await this.db.session.updateMany({ where, data: { label: title } });
    return count > 0 ? this.load(key) : null;
  }

  /** How many sessions have chosen each model. */
  async countByModel(): Promise<{ model: string; count: number }[]> {
    const rows = await this.db.session.groupBy({ by: ["model"], _count: true });
    return rows.flatMap(({ model, _count: count }) => (model ? { model, count } : []));
  }

  /** It moves no session up any list. */
  async replaceModel(from: string, to: string | null): Promise<void> {
    await this.db.session.updateMany({ where: { model: from }, data: { model: to } });
  }

  /** Null if that changes nothing. Reading does not move a session up any list. */
  markRead(key: string, personId: string): Promise<Session | null> {
    return this.db.$transaction(async (tx) => {
      const row = await tx.session.findFirst({ where: { key } });
      const readBy = row && toSession(row).readBy;
      if (!readBy || readBy.includes(personId)) return null;
      const data = { readBy: [...readBy, personId] };
      return toSession(await tx.session.update({ where: { key }, data }));
    });
  }

  /** Ends the current transcript and points the key at another, with nothing of it left in the row. */
  async renew(key: string, { endReason, change }: Renewal, now: number): Promise<Session> {
    const sessionId = change?.sessionId ?? randomUUID();
    const times = { sessionStartedAt: now, lastInteractionAt: now, updatedAt: now };
    return this.db
      .$transaction(async (tx) => {
        await tx.transcript.updateMany({
          where: { key, endedAt: null },
          data: { endedAt: now, endReason },
        });
        await tx.systemEvent.deleteMany({ where: { key } });
        await tx.allowance.deleteMany({ where: { key } });
        await tx.session.updateMany({
          where: { key, labelSource: "derived" },
          data: { label: null },
        });
        const row = await tx.session.update({
          where: { key },
          data: {
            ...toColumns({ ...FRESH, ...times, ...change, sessionId }),
            readBy: Prisma.DbNull,
            generation: { increment: 1 },
          },
        });
        return attach(tx, toSession(row), await nextStart(tx, key, now));
      })
      .catch(refuseLateWrite);
  }

  /** Leaves the session's transcripts out of anyone's reach, for `StagingTable.purge`. */
  async remove(key: string): Promise<void> {
    await this.db.session.deleteMany({ where: { key } });
  }
}
