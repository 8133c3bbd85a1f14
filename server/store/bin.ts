import { randomUUID } from "node:crypto";
import type { Session } from "../core/session";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import type { HoldTable } from "./holds";
import { type Match, allInSql } from "./match";

const { sql, join } = Prisma;

export type Binned = Session & { binnedFrom: string; binnedAt: number; binnedBy: string };

/** The keys that `put` gives are a range of the primary key, so the bin needs no index. */
const IN_BIN = sql`key > 'bin:' AND key < 'bin;'`;

/** A sub-agent that went with its parent comes back and goes with it, and is not listed itself. */
const LISTED = sql`${IN_BIN} AND NOT EXISTS (SELECT 1 FROM Run
  WHERE Run.key = Session.key AND origin = 'subagent' AND requesterKey GLOB 'bin:*')`;

const anyOf = (matches: Match[]): Prisma.Sql =>
  join([sql`FALSE`, ...matches.map(allInSql)], " OR ", "(", ")");

/** Moves sessions into the bin and out of it. What refers to a session follows its key by cascade. */
export class BinTable {
  constructor(
    private readonly db: Database,
    private readonly holds: HoldTable,
  ) {}

  /** Drops all that would still act for the session. `parent` is in the bin already. */
  async put(from: string, by: string, now: number, parent?: Binned): Promise<Binned> {
    const { raw } = this.db;
    const [binned] = await raw.transaction(() => {
      raw.run(sql`DELETE FROM Run WHERE key = ${from} AND endedAt IS NULL`);
      for (const table of ["Reminder", "Delivery", "Allowance"])
        raw.run(sql`DELETE FROM ${Prisma.raw(table)} WHERE key = ${from}`);
      if (parent) raw.run(this.setParent(from, parent.key));
      return raw.run<Binned>(sql`UPDATE Session
        SET key = ${`bin:${randomUUID()}`}, binnedFrom = key, binnedAt = ${now}, binnedBy = ${by}
        WHERE key = ${from} RETURNING *`);
    });
    await this.holds.load();
    return binned as Binned;
  }

  /** A session with its sub-agents, in that order. Null if another session has taken its key. */
  async restore(parent: Binned, subagents: Binned[], now: number): Promise<Session[] | null> {
    const { raw } = this.db;
    const restored = await raw.transaction(() => {
      if (raw.run(sql`SELECT 1 FROM Session WHERE key = ${parent.binnedFrom}`).length > 0)
        return null;
      for (const { key } of subagents) raw.run(this.setParent(key, parent.binnedFrom));
      return [parent, ...subagents].flatMap(({ key }) =>
        raw.run<Session>(sql`UPDATE Session SET key = binnedFrom, updatedAt = ${now},
          binnedFrom = NULL, binnedAt = NULL, binnedBy = NULL WHERE key = ${key} RETURNING *`),
      );
    });
    await this.holds.load();
    return restored;
  }

  /** By its key in the bin or, of those that had this key before, the latest. */
  async find(visible: Match[], key: string): Promise<Binned | null> {
    const [row] = await this.db.raw.query<Binned>(sql`SELECT * FROM Session
      WHERE ${LISTED} AND ${key} IN (key, binnedFrom) AND ${anyOf(visible)}
      ORDER BY binnedAt DESC LIMIT 1`);
    return row ?? null;
  }

  /** The latest first. */
  list(visible: Match[], limit: number, offset: number): Promise<Binned[]> {
    return this.db.raw.query(sql`SELECT * FROM Session WHERE ${LISTED} AND ${anyOf(visible)}
      ORDER BY binnedAt DESC, key LIMIT ${limit} OFFSET ${offset}`);
  }

  subagentsOf({ key }: Binned): Promise<Binned[]> {
    return this.db.raw.query(sql`SELECT * FROM Session WHERE key IN
      (SELECT key FROM Run WHERE requesterKey = ${key} AND origin = 'subagent')`);
  }

  /** The keys of what has been in the bin since before a time. */
  async keysBefore(time: number): Promise<string[]> {
    const rows = await this.db.raw.query<{ key: string }>(
      sql`SELECT key FROM Session WHERE ${LISTED} AND binnedAt <= ${time}`,
    );
    return rows.map(({ key }) => key);
  }

  private setParent(key: string, parentKey: string): Prisma.Sql {
    return sql`UPDATE Run SET requesterKey = ${parentKey} WHERE key = ${key} AND origin = 'subagent'`;
  }
}
