import type { Figures, Flag, FlagKind, SessionOrder } from "../core/review";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import type { RawSql } from "./raw-sql";

const { sql, join } = Prisma;

/** A session keeps the newest of each kind, or a failing heartbeat would add to them for ever. */
const MOST_OF_A_KIND = 50;
const FEW_SESSIONS = 1000;

export interface NewFlag extends Pick<Flag, "kind" | "entryId" | "at"> {
  cause: string;
  /** By default, the session's current transcript. */
  sessionId?: string;
}

export interface Review extends Figures {
  key: string;
  sender: string | null;
  reviewedAt: number | null;
  reviewerId: string | null;
  /** How many open flags there are of each kind. */
  flags: Partial<Record<FlagKind, number>>;
  /** The `seq` of the newest flag, or zero. */
  latestFlag: number;
}

/** What only admins list by. */
export interface ReviewQuery {
  flagged?: boolean;
  flag?: FlagKind;
  ownerIds?: string[];
  /** With the agents whose sessions use it unless they have chosen another. */
  model?: { ref: string; defaultOf: string[] };
  sort?: SessionOrder;
}

export const ORDER_COLUMNS = {
  recent: "updatedAt",
  cost: "microdollars",
  tokens: "tokens",
  time: "durationMs",
} as const satisfies Record<SessionOrder, string>;

/** The keys to start from, if the query leads to few sessions. Those are quicker sorted than sought. */
async function shortlist(
  raw: RawSql,
  { flagged, flag, ownerIds }: ReviewQuery,
): Promise<Prisma.Sql | undefined> {
  if (flagged || flag) {
    const open = flagged ? sql`open = 1` : sql`open IN (0, 1)`;
    const kind = flag ? sql`kind = ${flag}` : sql`TRUE`;
    return sql`(SELECT DISTINCT +key AS key FROM Flag WHERE ${open} AND ${kind})`;
  }
  if (!ownerIds) return undefined;
  const owned = sql`SELECT key FROM Session WHERE ownerId IN ${listInSql(ownerIds)}`;
  const past = await raw.query(sql`${owned} LIMIT 1 OFFSET ${FEW_SESSIONS}`);
  return past.length === 0 ? sql`(${owned})` : undefined;
}

/**
 * The parts of a query on `Session`. CROSS JOIN fixes the order in which SQLite reads the tables,
 * and `+` keeps it off an index: without a shortlist, it runs along the index of the order.
 */
export async function reviewInSql(
  raw: RawSql,
  query: ReviewQuery,
): Promise<Record<"from" | "where" | "order" | "tie", Prisma.Sql>> {
  const { flagged, ownerIds, model, sort = "recent" } = query;
  const keys = await shortlist(raw, query);
  const figures = sort === "recent" ? [] : [sql`Review`];
  const tables = [...(keys ? [keys] : []), ...figures, sql`Session`];
  const tests = [sql`TRUE`];
  if (flagged === false) tests.push(sql`key NOT IN (SELECT key FROM Flag WHERE open = 1)`);
  if (ownerIds) tests.push(sql`+ownerId IN ${listInSql(ownerIds)}`);
  if (model) {
    tests.push(sql`(model = ${model.ref}
      OR (model IS NULL AND agentId IN ${listInSql(model.defaultOf)}))`);
  }
  return {
    from: tables.reduce((left, right) => sql`${left} CROSS JOIN ${right} USING (key)`),
    where: join(tests, " AND "),
    order: Prisma.raw(ORDER_COLUMNS[sort]),
    // The key in the order's own index. By the other, SQLite would sort all that have the same figure.
    tie: sort === "recent" ? sql`Session.key` : sql`Review.key`,
  };
}

/** Inside a transaction. It replaces a flag of the same cause, and does nothing if its transcript is gone. */
export function insertFlag(raw: RawSql, key: string, flag: NewFlag): void {
  const { kind, cause, sessionId = null, entryId, at } = flag;
  raw.run(sql`INSERT OR REPLACE INTO Flag (key, kind, cause, sessionId, entryId, at)
    SELECT key, ${kind}, ${cause}, sessionId, ${entryId}, ${at} FROM Transcript
    WHERE key = ${key}
      AND sessionId = coalesce(${sessionId}, (SELECT sessionId FROM Session WHERE key = ${key}))`);
  raw.run(sql`DELETE FROM Flag WHERE seq IN (SELECT seq FROM Flag
    WHERE key = ${key} AND kind = ${kind} ORDER BY seq DESC LIMIT -1 OFFSET ${MOST_OF_A_KIND})`);
}

/** Flags, figures and "reviewed". None of it is content. */
export class FlagTable {
  constructor(private readonly db: Database) {}

  raise(key: string, flag: NewFlag): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => insertFlag(raw, key, flag));
  }

  /** Oldest first. */
  list(key: string): Promise<Flag[]> {
    return this.db.raw.query(sql`SELECT seq, kind, sessionId, entryId, at, open FROM Flag
      WHERE key = ${key} ORDER BY at, seq`);
  }

  async count(key: string, added: Figures, sender: string | null = null): Promise<void> {
    const { raw } = this.db;
    await raw.transaction(() =>
      raw.run(sql`UPDATE Review SET turns = turns + ${added.turns},
      tokens = tokens + ${added.tokens}, microdollars = microdollars + ${added.microdollars},
      durationMs = durationMs + ${added.durationMs}, sender = coalesce(${sender}, sender)
      WHERE key = ${key}`),
    );
  }

  /** Over all sessions, so it is not for every turn to ask. */
  async averageTurn(): Promise<Pick<Figures, "tokens" | "microdollars">> {
    const [row] = await this.db.raw.query<Figures>(sql`SELECT
      total(tokens) / max(total(turns), 1) AS tokens,
      total(microdollars) / max(total(turns), 1) AS microdollars FROM Review`);
    return row ?? { tokens: 0, microdollars: 0 };
  }

  async reviews(keys: string[]): Promise<Review[]> {
    const rows = await this.db.raw.query<Omit<Review, "flags"> & { flags: string }>(sql`SELECT *,
        (SELECT json_group_object(kind, count) FROM (SELECT kind, count(*) AS count FROM Flag
          WHERE key = Review.key AND +open GROUP BY kind)) AS flags,
        (SELECT coalesce(max(+seq), 0) FROM Flag WHERE key = Review.key) AS latestFlag
      FROM Review WHERE key IN ${listInSql(keys)}`);
    return rows.map((row) => ({ ...row, flags: JSON.parse(row.flags) as Review["flags"] }));
  }

  /** Closes the flags up to a `seq`. */
  close(key: string, through: number, reviewerId: string | null, now: number): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => {
      raw.run(sql`UPDATE Flag SET open = 0 WHERE key = ${key} AND seq <= ${through}`);
      raw.run(sql`UPDATE Review SET reviewedAt = ${now}, reviewerId = ${reviewerId}
        WHERE key = ${key}`);
    });
  }

  reopen(key: string): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => {
      raw.run(sql`UPDATE Flag SET open = 1 WHERE key = ${key}`);
      raw.run(sql`UPDATE Review SET reviewedAt = NULL, reviewerId = NULL WHERE key = ${key}`);
    });
  }
}
