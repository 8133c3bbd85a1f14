import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";

const { sql } = Prisma;

/** A busy group is written down this often, and not with each message. */
const PRECISION_MS = 60_000;

export interface SeenGroup {
  channel: string;
  foldedId: string;
  name: string | null;
  place: {
    chatType: "group" | "channel";
    groupId: string;
    accountId: string;
    guildId?: string;
    teamId?: string;
  };
  seenAt: number;
}

export class SeenGroupTable {
  constructor(private readonly db: Database) {}

  /** Beside those in `keep`, a channel keeps the `limit` groups that it saw last. */
  note(group: SeenGroup, limit: number, keep: () => string[]): Promise<void> {
    const { channel, foldedId, name, place, seenAt } = group;
    const { raw } = this.db;
    return raw.transaction(() => {
      const written = raw.run(sql`INSERT INTO SeenGroup (channel, foldedId, name, place, seenAt)
        VALUES (${channel}, ${foldedId}, ${name}, ${place}, ${seenAt})
        ON CONFLICT DO UPDATE
          SET name = coalesce(excluded.name, name), place = excluded.place, seenAt = excluded.seenAt
          WHERE seenAt <= ${seenAt - PRECISION_MS} OR name IS NOT coalesce(excluded.name, name)
        RETURNING seenAt`);
      if (written.length === 0) return;
      raw.run(sql`DELETE FROM SeenGroup WHERE rowid IN (SELECT rowid FROM SeenGroup
        WHERE channel = ${channel} AND foldedId NOT IN ${listInSql(keep())}
        ORDER BY seenAt DESC, rowid DESC LIMIT -1 OFFSET ${limit})`);
    });
  }

  /** The newest to be found first, so that the order holds still while people write. */
  list(channel: string): Promise<SeenGroup[]> {
    return this.db.raw.query(
      sql`SELECT * FROM SeenGroup WHERE channel = ${channel} ORDER BY rowid DESC`,
    );
  }

  async removeChannel(channel: string): Promise<void> {
    await this.db.raw.query(sql`DELETE FROM SeenGroup WHERE channel = ${channel}`);
  }
}
