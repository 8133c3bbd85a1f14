import { setImmediate as yieldToOthers } from "node:timers/promises";
import { sortBy } from "es-toolkit";
import type { Entry, Stored } from "../core/entries";
import { sessionNotFound } from "../core/errors";
import type { Session } from "../core/session";
import type { Database } from "./database";
import { replaceEntry } from "./entry-rows";
import { Prisma } from "./generated/client";
import { unindexPieces } from "./indexing";
import { listInSql } from "./match";

const { sql } = Prisma;

// These read a whole table, in batches between which other sessions run.
const ID_BATCH = 4000;
const TEXT_BATCH = 200;

interface Texts {
  table: string;
  text: string;
  time: string;
}

/** What waits to be sent or read, and what admins wrote down. */
const WAITING: Texts[] = [
  { table: "Delivery", text: "text", time: "createdAt" },
  { table: "SystemEvent", text: "text", time: "at" },
  { table: "ReviewNote", text: "text", time: "at" },
];

/** Finds and rewrites what holds a message that is being forgotten. */
export class ForgettingTable {
  constructor(private readonly db: Database) {}

  /** The keys of the sessions that hold the entry, in the order in which they got it. */
  async copiesOf({ id, timestamp }: Entry): Promise<string[]> {
    const rows = await this.scan(
      "Transcript",
      ID_BATCH,
      (range) => sql`SELECT key, seq FROM Transcript CROSS JOIN Entry USING (sessionId)
        WHERE number ${range} AND id = ${id} AND json ->> '$.timestamp' = ${timestamp}`,
    );
    return keysOf(rows);
  }

  /** The keys of the sessions with an entry that has one of the ids, or mentions one of the texts. */
  async holders(ids: string[], mentions: string[]): Promise<string[]> {
    const rows = await this.scan(
      "Entry",
      mentions.length > 0 ? TEXT_BATCH : ID_BATCH,
      (range) => sql`SELECT key, seq FROM Entry CROSS JOIN Transcript USING (sessionId)
        WHERE seq ${range} AND (Entry.id IN ${listInSql(ids)}
          OR EXISTS (SELECT 1 FROM json_each(${mentions}) WHERE instr(Entry.json, value)))`,
    );
    return keysOf(rows);
  }

  /** Of a session's runs, outbox, system events, notes and ratings, drops the text that answers or `holds` the entries. */
  async dropReplies(
    key: string,
    { since, entryIds }: { since: number; entryIds: string[] },
    holds: (text: string) => Promise<boolean>,
  ): Promise<void> {
    const { raw } = this.db;
    const holding = async ({ table, text, time }: Texts): Promise<number[]> => {
      const [from, seqs] = [Prisma.raw(table), [] as number[]];
      const rows = await raw.query<{ seq: number }>(
        sql`SELECT rowid AS seq FROM ${from} WHERE key = ${key} AND ${Prisma.raw(time)} >= ${since}`,
      );
      for (const { seq } of rows) {
        const [row] = await raw.query<{ text: string | null }>(
          sql`SELECT ${Prisma.raw(text)} AS text FROM ${from} WHERE rowid = ${seq}`,
        );
        if (await holds(row?.text ?? "")) seqs.push(seq);
        await yieldToOthers();
      }
      return seqs;
    };
    for (const texts of WAITING) {
      await raw.query(sql`DELETE FROM ${Prisma.raw(texts.table)}
        WHERE rowid IN ${listInSql(await holding(texts))}`);
    }
    const comments = await holding({ table: "Rating", text: "comment", time: "at" });
    await raw.query(sql`UPDATE Rating SET comment = ''
      WHERE rowid IN ${listInSql(comments)}`);
    // The row stays, or a message that is sent again under its idempotency key would be answered again.
    const text = "(SELECT group_concat(atom, ' ') FROM json_tree(result))";
    const runs = await holding({ table: "Run", text, time: "endedAt" });
    await raw.query(sql`UPDATE Run SET bytes = 0,
        result = json_object('status', result ->> '$.status', 'reply', '')
      WHERE key = ${key} AND result IS NOT NULL AND (seq IN ${listInSql(runs)}
        OR entryId IN ${listInSql(entryIds)})`);
  }

  /**
   * Stores the entries in place of those of the same `seq`, the oldest last. From then on, writes that
   * were prepared before are refused.
   */
  async rewrite(key: string, entries: Stored[], dropsTitle: boolean): Promise<Session> {
    const { raw } = this.db;
    const [oldest, ...others] = sortBy(entries, ["seq"]);
    await unindexPieces(
      raw,
      entries.map(({ seq }) => seq),
    );
    for (const entry of others.reverse()) {
      await raw.transaction(() => replaceEntry(raw, entry));
      await yieldToOthers();
    }
    return raw.transaction(() => {
      if (oldest) replaceEntry(raw, oldest);
      const [session] = raw.run<Session>(sql`UPDATE Session
        SET generation = generation + 1, label = iif(${dropsTitle}, NULL, label)
        WHERE key = ${key} RETURNING *`);
      if (!session) throw sessionNotFound();
      return session;
    });
  }

  private async scan(
    table: string,
    batch: number,
    query: (range: Prisma.Sql) => Prisma.Sql,
  ): Promise<Holder[]> {
    const { raw } = this.db;
    const found: Holder[] = [];
    for (let after = 0; ; await yieldToOthers()) {
      const [{ last = null } = {}] = await raw.query<{ last: number | null }>(sql`
        SELECT max(id) AS last FROM (SELECT rowid AS id FROM ${Prisma.raw(table)}
          WHERE rowid > ${after} ORDER BY rowid LIMIT ${batch})`);
      if (last === null) return found;
      found.push(...(await raw.query<Holder>(query(sql`BETWEEN ${after + 1} AND ${last}`))));
      after = last;
    }
  }
}

/** A transcript that is being written or removed has no key. */
interface Holder {
  key: string | null;
  seq: number;
}

const keysOf = (rows: Holder[]): string[] => [
  ...new Set(sortBy(rows, ["seq"]).flatMap(({ key }) => key ?? [])),
];
